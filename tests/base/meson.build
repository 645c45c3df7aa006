test_support = declare_dependency(
  link_with: static_library('test_support', 'support.c', dependencies: [cmocka, base]),
  dependencies: base,
)

foreach name : ['helpers', 'waker']
  unit_tests += {
    'name': 'base_' + name,
    'sources': files('test_' + name + '.c'),
    'dependencies': test_support,
    'threaded': name == 'waker',
  }
endforeach
