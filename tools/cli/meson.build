# These wait on a socket or a person, so size and build time matter more than speed.
cli_options = ['optimization=1']
cli_deps = [protocol_dep, link_dep, dependency('fmt')]

# What any verb is written with.
verb_dep = declare_dependency(
  link_with: static_library(
    'verb',
    [
      'flag_values.cpp',
      'input.cpp',
      'interrupt.cpp',
      'op_verb.cpp',
      'output.cpp',
      'output_file.cpp',
      'session.cpp',
      'shape_flags.cpp',
      'stage_choice.cpp',
      'values.cpp',
      'verb.cpp',
    ],
    dependencies: cli_deps,
    override_options: cli_options,
  ),
  dependencies: cli_deps,
)

cpp.has_header('CLI/App.hpp', required: true)
cuectl_sources = files(
  'catalogue.cpp',
  'command_line.cpp',
  'completion.cpp',
  'cue_verbs.cpp',
  'daemon_verbs.cpp',
  'demo/demo_verb.cpp',
  'demo/scene.cpp',
  'demo/theme.cpp',
  'help.cpp',
  'line_editor.cpp',
  'main.cpp',
  'prompt.cpp',
  'run.cpp',
  'stage_verbs.cpp',
  'stream_verbs.cpp',
  'voice_verbs.cpp',
  'words.cpp',
)
