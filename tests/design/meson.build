test(
  'design',
  executable(
    'design-tests',
    [
      'bank_file_test.cpp',
      'docs_test.cpp',
      'hot_reload_test.cpp',
      'studio.cpp',
      'top_test.cpp',
      'verbs_test.cpp',
    ],
    dependencies: [process_dep, protocol_dep],
    override_options: test_options,
  ),
  depends: [cued_exe, cuectl_exe],
  timeout: 180,
)
