plan = declare_dependency(
  link_with: static_library('plan', 'describe.c', 'expr.c', 'fingerprint.c', 'pipelines.c', 'plan.c',
                            dependencies: [base, libxxhash]),
  dependencies: [value, libxxhash],
)
