assets_dep = declare_dependency(
  link_with: static_library(
    'assets',
    [
      'containers.cpp',
      'converter.cpp',
      'decoder.cpp',
      'feeder.cpp',
      'file.cpp',
      'library.cpp',
      'mpeg_decoder.cpp',
      'sndfile_decoder.cpp',
      'speakers.cpp',
      'stream.cpp',
      'vorbis_decoder.cpp',
      'vorbis_link.cpp',
    ],
    include_directories: root_include,
    # Only so that the loops marked `omp simd` are vectorised: no OpenMP runtime is involved.
    cpp_args: '-fopenmp-simd',
    dependencies: [
      playback_dep,
      sndfile_dep,
      threads_dep,
      dependency('libmpg123'),
      dependency('libxxhash'),
      dependency('ogg'),
      dependency('soxr'),
      dependency('vorbis'),
    ],
  ),
  dependencies: playback_dep,
)
