unit_tests += {
  'name': 'runtime_pinning',
  'sources': files('test_pinning.c'),
  'dependencies': [engine, test_support],
}
unit_tests += {
  'name': 'runtime_hostlist',
  'sources': files('test_hostlist.c'),
  'dependencies': [engine, test_support],
}
