subdir('cli')

# Each folder of verbs adds its dependency here.
verb_folders = []
subdir('design')
verb_folders += design_dep
subdir('logs')
verb_folders += logs_dep

cuectl_exe = executable(
  'cuectl',
  cuectl_sources,
  dependencies: [verb_dep, client_dep, replay_dep, dependency('libedit'), verb_folders],
  override_options: cli_options,
  install: true,
)
subdir('benchmark')

datadir = get_option('datadir')
cuectl_derived = []
foreach derived : [
  ['cuectl.1', ['help', '--man'], get_option('mandir') / 'man1'],
  ['cuectl.bash', ['completion', 'bash'], datadir / 'bash-completion/completions'],
  ['_cuectl', ['completion', 'zsh'], datadir / 'zsh/site-functions'],
]
  cuectl_derived += custom_target(output: derived[0], command: [cuectl_exe, derived[1]], capture: true, install: true, install_dir: derived[2])
endforeach
