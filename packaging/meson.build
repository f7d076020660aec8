cued_manual = custom_target(
  output: 'cued.1',
  input: 'cued.1.in',
  command: [find_program('manual-page'), cued_exe, '@INPUT@'],
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man1',
)

install_data('../README.md', '../CHANGELOG.md', install_dir: doc_dir)
install_subdir('../docs', install_dir: doc_dir)
