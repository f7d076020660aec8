logs_deps = [
  verb_dep,
  replay_dep,
  sndfile_dep,
  dependency('libebur128'),
  dependency('kissfft-float'),
  dependency('libpng'),
]

# These see every sample.
logs_measure = static_library(
  'logs-measure',
  [
    'check/levels.cpp',
    'check/summary.cpp',
    'measure/analysis.cpp',
    'measure/clicks.cpp',
    'measure/loudness.cpp',
    'report/picture.cpp',
    'report/preview.cpp',
    'report/spectrum.cpp',
  ],
  dependencies: logs_deps,
)

logs_dep = declare_dependency(
  link_with: static_library(
    'logs',
    [
      'bundle_verb.cpp',
      'check/baseline.cpp',
      'check/check.cpp',
      'check/compare.cpp',
      'check/finding.cpp',
      'check/survey.cpp',
      'diff_verb.cpp',
      'live.cpp',
      'output_guard.cpp',
      'record_verb.cpp',
      'render_flags.cpp',
      'replay_verb.cpp',
      'report/markup.cpp',
      'test_verb.cpp',
      'verbs.cpp',
    ],
    link_with: logs_measure,
    dependencies: logs_deps,
    override_options: cli_options,
  ),
  dependencies: logs_deps,
)
