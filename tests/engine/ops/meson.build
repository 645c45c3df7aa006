unit_tests += {
  'name': 'ops_sliding',
  'sources': files('test_sliding.c'),
  'dependencies': [engine, test_support],
}
