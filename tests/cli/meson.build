test(
  'cli',
  executable(
    'cli-tests',
    ['desk.cpp', 'demo_test.cpp', 'usage_test.cpp', 'verbs_test.cpp', 'session_test.cpp', 'terminal_test.cpp'],
    dependencies: process_dep,
    override_options: test_options,
  ),
  depends: [cued_exe, cuectl_exe],
  timeout: 300,
)
