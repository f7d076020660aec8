shorthand_dep = declare_dependency(
  link_with: static_library(
    'test-shorthand',
    'shorthand.cpp',
    dependencies: [support_dep, protocol_dep],
    override_options: ['optimization=1'],
  ),
  dependencies: [support_dep, protocol_dep],
)

test(
  'protocol',
  executable(
    'protocol-tests',
    ['refusal_test.cpp', 'round_trip_test.cpp', 'text_test.cpp'],
    dependencies: shorthand_dep,
    override_options: test_options,
  ),
)
