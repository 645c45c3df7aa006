unit_tests += {
  'name': 'runtime_pinning',
  'sources': files('test_pinning.c'),
  'dependencies': [engine, test_support],
}
