recovery_testing = declare_dependency(
  link_with: static_library('recovery_testing', 'model.c', dependencies: [cmocka, recovery]),
  dependencies: [recovery, test_support],
)

wrapped_pmdk = declare_dependency(
  link_args: '-Wl,--wrap=pmem_map_file,--wrap=pmem_unmap,--wrap=pmem_msync,--wrap=pmemobj_publish',
)

foreach name, extra : {'store': [], 'folder': [], 'kill': [], 'sync': wrapped_pmdk,
                       'commit': net_testing}
  unit_tests += {
    'name': 'recovery_' + name,
    'sources': files('test_' + name + '.c'),
    'dependencies': [recovery_testing, extra],
    'threaded': name in ['store', 'commit'],
  }
endforeach
