# The examples are compiled by the suite, as the library was.
sanitize = get_option('b_sanitize') == 'none' ? '' : '-fsanitize=' + get_option('b_sanitize')

test(
  'manual',
  executable(
    'manual-tests',
    ['examples.cpp', 'programs_test.cpp', 'sessions_test.cpp'],
    cpp_args: [
      '-DCUED_CXX="@0@"'.format(' '.join(cpp.cmd_array())),
      '-DCUED_SANITIZE="@0@"'.format(sanitize),
    ],
    dependencies: process_dep,
    override_options: test_options,
  ),
  depends: [cued_exe, cuectl_exe, client_libs.get_shared_lib()],
  timeout: 300,
)
