assets_tests = executable(
  'assets-tests',
  ['clips.cpp', 'encoding.cpp', 'formats.cpp', 'lasting_memory.cpp', 'library.cpp', 'playing.cpp', 'streams.cpp', 'tones.cpp'],
  dependencies: [assets_dep, render_dep, support_dep, dependency('vorbisenc')],
  override_options: test_options,
)
test('assets', assets_tests, timeout: 300)
