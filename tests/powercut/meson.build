# It is loaded before a sanitizer's runtime could be, so sanitized builds leave these tests out.
if get_option('b_sanitize') == 'none'
  shared_module('tap', 'tap.c', name_prefix: '', c_args: '-fvisibility=default',
                dependencies: dependency('libpmem').partial_dependency(compile_args: true))
endif
