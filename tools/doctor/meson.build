doctor = declare_dependency(
  link_with: static_library(
    'doctor',
    'doctor.c', 'findings.c', 'listing.c', 'node.c',
    # One host
    'fabric.c', 'host.c', 'rdma.c', 'storage.c',
    # A cluster
    'links.c', 'probe.c', 'rounds.c',
    dependencies: [engine, drill, dependency('libpmem')],
  ),
  dependencies: [engine, drill],
)
