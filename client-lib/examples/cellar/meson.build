subdir('data')
cellar_exe = executable('cellar', 'main.cpp', dependencies: [client_dep, sdl_dep])
