subdir('value')
subdir('sql')
subdir('ops')
subdir('io')
