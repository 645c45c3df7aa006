sql_testing = declare_dependency(
  link_with: static_library('sql_testing', 'jobs.c', dependencies: [cmocka, base]),
  dependencies: [test_support, sql, emit],
)

foreach name : ['types', 'planner', 'fingerprint', 'bounds', 'mangled']
  unit_tests += {
    'name': 'sql_' + name,
    'sources': files('test_' + name + '.c'),
    'dependencies': sql_testing,
  }
endforeach
