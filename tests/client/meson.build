add_languages('c', native: false)

client_test_programs = [
  executable(
    'c-game',
    'bindings/game.c',
    include_directories: client_include,
    link_with: client_libs.get_shared_lib(),
    override_options: ['c_std=c99', 'warning_level=3'],
  ),
]
# It replaces operator new, as a sanitizer does.
if get_option('b_sanitize') == 'none'
  client_test_programs += executable('frame-probe', 'frame_probe.cpp', dependencies: client_dep, override_options: test_options)
endif

test(
  'client',
  executable(
    'client-tests',
    [
      'bank_test.cpp',
      'bindings_calls_test.cpp',
      'bindings_test.cpp',
      'ecs_test.cpp',
      'handles_test.cpp',
      'mirror_test.cpp',
      'missed_test.cpp',
      'recovery_test.cpp',
      'restore_test.cpp',
      'rig.cpp',
      'stage_test.cpp',
      'startup_test.cpp',
    ] + (sdl_dep.found() ? ['game_test.cpp'] : []),
    cpp_args: '-DCUED_SANITIZED=@0@'.format(get_option('b_sanitize') != 'none'),
    dependencies: [process_dep, client_dep],
    override_options: test_options,
  ),
  depends: [cued_exe, cuectl_exe, client_examples, client_test_programs],
  timeout: 300,
)
