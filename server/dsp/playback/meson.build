cpp.has_header('kissfft/kissfft.hh', required: true)

playback_dep = declare_dependency(
  link_with: static_library(
    'playback',
    [
      'kernels.cpp',
      'oscillator.cpp',
      'playhead.cpp',
      'reel.cpp',
      'sinc_filters.cpp',
      'sound.cpp',
      'varispeed.cpp',
      'wave_table.cpp',
    ],
    include_directories: root_include,
    dependencies: [hwy_dep, render_dep],
    override_options: ['unity=off'],
  ),
  include_directories: root_include,
)
