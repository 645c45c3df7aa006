# The rest of engine/failover needs a real etcd: tests/e2e/test_failover.py.
unit_tests += {
  'name': 'failover_rules',
  'sources': files('test_rules.c'),
  'dependencies': [engine, test_support],
}
