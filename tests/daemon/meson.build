daemon_tests = executable(
  'daemon-tests',
  [
    'capture_test.cpp',
    'crash_test.cpp',
    'device_kinds_test.cpp',
    'device_quiet_test.cpp',
    'device_test.cpp',
    'lines_test.cpp',
    'rig.cpp',
    'service_test.cpp',
    'soak_test.cpp',
    'socket_test.cpp',
    'sound_server.cpp',
  ],
  cpp_args: '-DCUED_SANITIZED=@0@'.format(get_option('b_sanitize') != 'none'),
  dependencies: process_dep,
  override_options: test_options,
)

test('daemon', daemon_tests, args: '--source-file-exclude=*/device_*', depends: [cued_exe, cuectl_exe], timeout: 300)
test('device', daemon_tests, args: '--source-file=*/device_*', depends: [cued_exe, cuectl_exe], timeout: 300)
