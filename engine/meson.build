subdir('value')
subdir('plan')
subdir('sql')
subdir('codegen')

engine_sources = files(
  'api/job.c', 'api/run.c', 'api/settings.c',
  # Sources
  'io/claims.c', 'io/datagen.c', 'io/fileio.c', 'io/listing.c', 'io/reader.c', 'io/source.c',
  'io/csv_files.c', 'io/csv_header.c', 'io/csv_index.c', 'io/csv_scan.c', 'io/csv_source.c',
  'io/csv_format1.c', 'io/csv_tidy.c', 'io/digest.c', 'io/sighting.c', 'io/takeover.c',
  # Sinks
  'io/file_sink.c', 'io/file_tail.c', 'io/gather.c', 'io/grid.c', 'io/printer.c', 'io/staged.c',
  'io/write.c',
  # Operators
  'ops/accumulator.c', 'ops/aggregate.c', 'ops/fold.c', 'ops/groups.c', 'ops/sliding.c',
  'ops/key_check.c', 'ops/windows.c',
  # Workers, and the nodes that they are on
  'runtime/inbox.c', 'runtime/outbox.c', 'runtime/stage.c', 'runtime/worker.c',
  'runtime/cluster.c', 'runtime/edges.c', 'runtime/graph.c', 'runtime/graph_cut.c',
  'runtime/incarnation.c', 'runtime/member.c', 'runtime/supervisor.c',
  'runtime/cluster_local.c', 'runtime/home.c', 'runtime/lineup.c', 'runtime/meeting.c',
  # Where they run
  'runtime/cpus.c', 'runtime/pinning.c',
  'runtime/escort.c', 'runtime/hostlist.c', 'runtime/slurm.c', 'runtime/user_secret.c',
  # Failover
  'failover/board.c', 'failover/etcd.c', 'failover/http.c', 'failover/keeper.c', 'failover/rules.c',
  'runtime/failover.c',
  # Starting from a snapshot
  'runtime/dry_run.c', 'runtime/graph_state.c', 'runtime/heirs.c', 'runtime/manifest.c',
  'runtime/backlog.c', 'runtime/ledger.c', 'runtime/news.c',
)

jansson = dependency('jansson')
# Only its header: failover/http.c loads the library when it is needed.
libcurl = dependency('libcurl').partial_dependency(compile_args: true, includes: true)

# A program that links this must export its symbols, for generated code to call.
engine = declare_dependency(
  link_with: static_library('engine', engine_sources, codegen_sources,
                            dependencies: [base, liburing, libxxhash, jansson, libcurl]),
  dependencies: [sql, emit, recovery, liburing, jansson, dependency('dl')],
)
