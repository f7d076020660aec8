# On x86 that leaves AVX-512, AVX2, SSE4 and scalar. The kernels keep vectors in arrays, which SVE forbids.
hwy_dep = declare_dependency(
  dependencies: dependency('libhwy'),
  compile_args: '-DHWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)',
)

render_dep = declare_dependency(
  link_with: static_library(
    'render',
    [
      'binaural.cpp',
      'head.cpp',
      'kernels.cpp',
      'limiter.cpp',
      'lowpass.cpp',
      'panning.cpp',
      'renderer.cpp',
      'reverb.cpp',
      'reverb_network.cpp',
      'vectors.cpp',
    ],
    include_directories: root_include,
    dependencies: hwy_dep,
    override_options: ['unity=off'],
  ),
  include_directories: root_include,
)

subdir('playback')
