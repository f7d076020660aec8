openal_dep = dependency('openal', required: false, disabler: true)
sdl_mixer_dep = dependency('SDL2_mixer', required: false, disabler: true, include_type: 'system')

executable(
  'cued-bench',
  ['daemon.cpp', 'driver.cpp', 'engine_player.cpp', 'games.cpp', 'library.cpp', 'live_daemon.cpp', 'loading.cpp', 'main.cpp', 'mixing.cpp', 'openal_player.cpp', 'replay.cpp', 'scene.cpp', 'wide.cpp', 'worlds.cpp'],
  cpp_args: [
    '-DCUED_OPENAL_CONFIG="@0@"'.format(meson.current_source_dir() / 'alsoft.conf'),
    '-DCUECTL_PROGRAM="@0@"'.format(cuectl_exe.full_path()),
    '-DCUED_PROGRAM="@0@"'.format(cued_exe.full_path()),
  ],
  dependencies: [client_dep, engine_dep, link_dep, replay_dep, openal_dep, sdl_mixer_dep, sndfile_dep],
  build_by_default: false,
)
