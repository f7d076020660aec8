test(
  'install',
  executable(
    'install-tests',
    'install_test.cpp',
    cpp_args: [
      '-DCUED_PREFIX="@0@"'.format(get_option('prefix')),
      '-DCUED_LIBDIR="@0@"'.format(get_option('libdir')),
      '-DCUED_SANITIZED=@0@'.format(get_option('b_sanitize') != 'none'),
    ],
    dependencies: process_dep,
    override_options: test_options,
  ),
  depends: [cued_exe, cuectl_exe, cued_manual, cuectl_derived, client_libs.get_shared_lib(), client_libs.get_static_lib()],
  timeout: 300,
)
