client_examples = []
foreach name : ['hello', 'meadow']
  client_examples += executable(name, name + '.cpp', dependencies: client_dep)
endforeach

sdl_dep = dependency('sdl2', required: false, include_type: 'system')
if sdl_dep.found()
  subdir('cellar')
  client_examples += [cellar_exe, cellar_bank, cellar_sounds]
endif
