drill = declare_dependency(
  link_with: static_library(
    'drill',
    # The director
    'drill.c', 'faults.c', 'hosts.c', 'pool.c', 'rows.c', 'run.c', 'schedule.c', 'strike.c',
    'summary.c', 'trial.c',
    # The agent
    'agent.c', 'damage.c', 'node.c', 'scratch.c',
    # Both
    'line.c', 'options.c', 'sandbox.c', 'signals.c', 'wire.c',
    dependencies: [engine, libm, libxxhash, dependency('libpmemobj')],
  ),
)
