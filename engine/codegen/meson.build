emit = declare_dependency(
  link_with: static_library('emit', 'emit.c', 'emit_arithmetic.c', 'emit_cast.c', 'emit_compare.c',
                            'emit_expr.c', 'emit_logic.c', 'emit_step.c', 'emit_value.c',
                            dependencies: base),
  dependencies: plan,
)
