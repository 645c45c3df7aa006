unit_tests += { 'name': 'io_csv', 'sources': files('test_csv.c'), 'dependencies': engine }
