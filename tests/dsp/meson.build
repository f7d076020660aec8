test(
  'dsp',
  executable(
    'dsp-tests',
    [
      'head_test.cpp',
      'limiter_test.cpp',
      'lowpass_test.cpp',
      'panning_test.cpp',
      'renderer_test.cpp',
      'reverb_test.cpp',
      'rig.cpp',
    ],
    cpp_args: '-DCUED_KEMAR_SOFA="@0@"'.format(kemar_sofa),
    dependencies: [support_dep, head_dep],
    override_options: test_options,
  ),
  timeout: 180,
)
