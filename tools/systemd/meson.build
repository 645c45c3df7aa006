configure_file(
  input: 'weir@.service.in',
  output: 'weir@.service',
  configuration: { 'bindir': get_option('prefix') / get_option('bindir') },
  install_dir: 'lib/systemd/system',
)
install_data('example.env', install_dir: get_option('datadir') / 'weir')
