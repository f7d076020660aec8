engine_uses = [protocol_dep, mixer_dep, assets_dep, head_dep]

engine_dep = declare_dependency(
  link_with: static_library(
    'engine',
    [
      'channels.cpp',
      'controls.cpp',
      'core.cpp',
      'cues.cpp',
      'describe.cpp',
      'dispatch.cpp',
      'easing.cpp',
      'endings.cpp',
      'engine.cpp',
      'fades.cpp',
      'inputs.cpp',
      'inspect.cpp',
      'loads.cpp',
      'nodes.cpp',
      'playing.cpp',
      'settings.cpp',
      'stages.cpp',
      'voices.cpp',
    ],
    dependencies: engine_uses,
    override_options: ['unity=on', 'unity_size=5'],
  ),
  dependencies: engine_uses,
)
