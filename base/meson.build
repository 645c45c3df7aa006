base = declare_dependency(
  link_with: static_library('base', 'arena.c', 'buffer.c', 'error.c', 'files.c', 'waker.c',
                            include_directories: includes),
  include_directories: includes,
  dependencies: threads,
)
