replay_dep = declare_dependency(
  link_with: static_library(
    'replay',
    [
      'banks.cpp',
      'expect.cpp',
      'format.cpp',
      'loads.cpp',
      'paths.cpp',
      'player.cpp',
      'reader.cpp',
      'recorder.cpp',
      'refusals.cpp',
      'spool.cpp',
      'text_lines.cpp',
      'wav_writer.cpp',
    ],
    dependencies: [engine_dep, sndfile_dep, threads_dep],
  ),
  dependencies: [engine_dep, threads_dep],
)
