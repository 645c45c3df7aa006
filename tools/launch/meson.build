weir_sources += files(
  # The launcher
  'launch.c', 'team.c', 'minder.c', 'visit.c', 'relay.c',
  # The agent
  'agent.c', 'node.c',
  # Both
  'parcel.c', 'protocol.c',
)
