subdir('value')
subdir('sql')
