daemon_sources = files(
  'clients.cpp',
  'connection.cpp',
  'daemon.cpp',
  'event_loop.cpp',
  'hosting.cpp',
  'listener.cpp',
  'loader.cpp',
  'log.cpp',
  'main.cpp',
  'output/capture.cpp',
  'output/output.cpp',
  'output/pacer.cpp',
  'output/pump.cpp',
  'output/sound_card.cpp',
  'own_ops.cpp',
  'recordings.cpp',
  'service.cpp',
  'state/saved_state.cpp',
  'state/saved_tweaks.cpp',
  'state/stage_file.cpp',
)

daemon_dep = declare_dependency(
  # CLI11 is slow to optimise, and runs once.
  link_with: static_library(
    'daemon-options',
    'options.cpp',
    dependencies: [link_dep, replay_dep],
    override_options: ['optimization=0'],
  ),
  dependencies: [
    engine_dep,
    link_dep,
    replay_dep,
    dependency('alsa'),
    dependency('jack'),
    dependency('libsystemd'),
    dependency('portaudio-2.0'),
    dependency('spdlog'),
  ],
)
