# systemd looks in ~/.local/share, but not in ~/.local/lib.
user_unit_dir = (get_option('prefix') == '/usr' ? 'lib' : get_option('datadir')) / 'systemd/user'

configure_file(
  input: 'cued.service.in',
  output: 'cued.service',
  configuration: {'bindir': (get_option('prefix') / get_option('bindir')).replace('%', '%%')},
  install_dir: user_unit_dir,
)
install_data('cued.socket', install_dir: user_unit_dir)
