mixer_dep = declare_dependency(
  link_with: static_library(
    'mixer',
    [
      'admission.cpp',
      'buses.cpp',
      'fader.cpp',
      'geometry.cpp',
      'mixer.cpp',
      'notices.cpp',
      'sleep.cpp',
      'stage.cpp',
      'voicing.cpp',
    ],
    dependencies: [render_dep, playback_dep],
    # As one file, so that the steps of a voice's block are inlined into each other.
    override_options: ['unity=on', 'unity_size=99'],
  ),
  dependencies: [render_dep, playback_dep],
)
