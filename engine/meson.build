subdir('value')
subdir('plan')
subdir('sql')
subdir('codegen')
