net_testing = declare_dependency(
  link_with: static_library('net_testing', 'cluster.c', 'fake.c', 'pair.c', 'traffic.c',
                            dependencies: [cmocka, net]),
  dependencies: net,
)

foreach name : ['mesh', 'fake', 'faults', 'fencing', 'silence', 'join', 'transport', 'processes',
               'guests']
  unit_tests += {
    'name': 'net_' + name,
    'sources': files('test_' + name + '.c'),
    'dependencies': net_testing,
    'threaded': name != 'guests',
  }
endforeach
