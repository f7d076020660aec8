sndfile_dep = dependency('sndfile')

subdir('dsp')
subdir('assets/head')
subdir('assets')
subdir('mixer')
subdir('engine')
subdir('replay')
subdir('daemon')
