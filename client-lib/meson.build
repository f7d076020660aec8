subdir('c')
subdir('link')

client_include = [include_directories('include'), public_protocol_include]

client_libs = both_libraries(
  'cued',
  [
    c_api_sources,
    'src/audio_tick.cpp',
    'src/backlog.cpp',
    'src/calls.cpp',
    'src/channel_mirror.cpp',
    'src/client.cpp',
    'src/courier.cpp',
    'src/cue_mirror.cpp',
    'src/dialer.cpp',
    'src/dispatcher.cpp',
    'src/encode.cpp',
    'src/exchange.cpp',
    'src/fast_calls.cpp',
    'src/handles.cpp',
    'src/handshake.cpp',
    'src/level.cpp',
    'src/mirror.cpp',
    'src/outcome.cpp',
    'src/provider.cpp',
    'src/restore.cpp',
    'src/roster.cpp',
    'src/roster_news.cpp',
    'src/session.cpp',
    'src/sound_component.cpp',
    'src/thinning.cpp',
  ],
  include_directories: [root_include, client_include],
  link_whole: [protocol_lib, link_lib],
  dependencies: threads_dep,
  gnu_symbol_visibility: 'inlineshidden',
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  # One unit: it builds in a third of the time, and the game's calls are inlined from end to end.
  override_options: ['unity=on', 'unity_size=64'],
  version: meson.project_version(),
  install: not meson.is_subproject(),
)

client_dep = declare_dependency(
  link_with: client_libs.get_static_lib(),
  include_directories: client_include,
  dependencies: threads_dep,
)

if meson.is_subproject()
  # The C++ headers need C++20. A -std flag would also reach the parent's C files, and override its own choice.
  standard = cpp.get_id() == 'gcc' ? ['-specs=' + meson.current_source_dir() / 'packaging/cpp20.specs'] : []
  meson.override_dependency('cued', declare_dependency(dependencies: client_dep, compile_args: standard))
else
  subdir('examples')
  subdir('packaging')
endif
