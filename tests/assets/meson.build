assets_tests = executable(
  'assets-tests',
  ['playing.cpp', 'tones.cpp', 'clips.cpp'],
  dependencies: [assets_dep, render_dep, support_dep, dependency('vorbisenc'), dependency('vorbis'), dependency('ogg')],
  override_options: test_options,
)
test('assets', assets_tests, timeout: 300)
