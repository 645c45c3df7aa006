recovery_dependencies = [base, net, state, dependency('libpmem'), dependency('libpmemobj'),
                         libxxhash]
recovery = declare_dependency(
  link_with: static_library('recovery', 'catalog.c', 'commit.c', 'directory.c', 'image.c',
                            'pagefile.c', 'store.c', 'tree.c', dependencies: recovery_dependencies),
  dependencies: recovery_dependencies,
)
