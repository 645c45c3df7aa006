unit_tests += {
  'name': 'api',
  'sources': files('test_api.c'),
  'dependencies': [engine, test_support],
  'threaded': true,
}
