subdir('value')
subdir('sql')
subdir('ops')
