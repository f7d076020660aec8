replay_dep = declare_dependency(
  link_with: static_library(
    'replay',
    ['format.cpp', 'recorder.cpp', 'spool.cpp', 'wav_writer.cpp'],
    dependencies: [protocol_dep, sndfile_dep, threads_dep],
  ),
  dependencies: [protocol_dep, threads_dep],
)
