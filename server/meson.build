sndfile_dep = dependency('sndfile')

subdir('dsp')
subdir('assets/head')
subdir('assets')
subdir('mixer')
subdir('engine')
subdir('replay')
subdir('daemon')

cued_exe = executable('cued', daemon_sources, dependencies: daemon_dep, install: true)
