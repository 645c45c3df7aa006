emit = declare_dependency(
  link_with: static_library('emit', 'emit.c', 'emit_arithmetic.c', 'emit_cast.c', 'emit_compare.c',
                            'emit_expr.c', 'emit_logic.c', 'emit_step.c', 'emit_value.c',
                            dependencies: base),
  dependencies: plan,
)

prelude = custom_target(
  input: 'prelude.h', output: 'prelude.c', depfile: 'prelude.d',
  command: [find_program('embed-prelude'), meson.project_source_root(), '@INPUT@', '@OUTPUT@',
            '@DEPFILE@'],
)

codegen_sources = [prelude, files('compiler.c', 'gen_accumulator.c', 'gen_aggregate.c',
                                  'gen_datagen.c', 'gen_scan.c', 'gen_sink.c', 'generate.c',
                                  'program.c')]
