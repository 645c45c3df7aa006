state = declare_dependency(
  link_with: static_library('state', 'budget.c', 'frames.c', 'heap.c', 'map.c', 'pager.c', 'space.c', 'timers.c',
                            dependencies: base),
  dependencies: base,
)
