test(
  'design',
  executable(
    'design-tests',
    ['bank_file_test.cpp'],
    dependencies: [process_dep, protocol_dep],
    override_options: test_options,
  ),
  timeout: 180,
)
