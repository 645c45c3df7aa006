net_libraries = [base, liburing, dependency('libibverbs'), dependency('librdmacm'),
                 dependency('libsodium')]

net = declare_dependency(
  link_with: static_library(
    'net',
    'mesh.c', 'channel.c', 'mail.c', 'memory.c', 'pulse.c', 'pump.c',
    # Joining
    'address.c', 'card.c', 'connect.c', 'handshake.c', 'join.c', 'listener.c', 'transport.c',
    'doorman.c', 'interface.c', 'wait.c', 'wire.c',
    # The ring protocol
    'link.c', 'link_receive.c', 'link_send.c',
    # Providers
    'shm.c', 'handover.c', 'tcp.c', 'duplex.c', 'verbs.c', 'verbs_connect.c', 'verbs_device.c',
    dependencies: net_libraries,
  ),
  dependencies: net_libraries,
)
