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
  dependencies: [verb_dep, dependency('libedit'), verb_folders],
  override_options: cli_options,
  install: true,
)
subdir('benchmark')
