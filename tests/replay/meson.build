test(
  'replay',
  executable(
    'replay-tests',
    ['expect_test.cpp', 'logs.cpp', 'record_test.cpp', 'replay_test.cpp', 'traffic.cpp', 'writers_test.cpp'],
    dependencies: [process_dep, replay_dep],
    override_options: test_options,
  ),
  depends: [cuectl_exe, cued_exe],
  timeout: 240,
)
