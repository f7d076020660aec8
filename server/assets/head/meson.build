mysofa_dep = dependency('libmysofa')
kemar_sofa = get_option('kemar_sofa')

head_fit_lib = static_library(
  'head-fit',
  ['fit.cpp', 'measurements.cpp'],
  include_directories: root_include,
  cpp_args: ['-DEIGEN_NO_DEBUG', '-DEIGEN_MPL2_ONLY'],
  dependencies: [mysofa_dep, dependency('eigen3', include_type: 'system')],
)

built_in_head = custom_target(
  'built-in-head',
  input: kemar_sofa,
  output: 'built_in.cpp',
  command: [
    executable('embed-head', 'embed.cpp', include_directories: root_include, link_with: head_fit_lib),
    '@INPUT@',
    '@OUTPUT@',
  ],
)

head_dep = declare_dependency(
  link_with: static_library(
    'head',
    ['../sofa.cpp', built_in_head],
    link_with: head_fit_lib,
    dependencies: render_dep,
    override_options: ['unity=off'],
  ),
  dependencies: render_dep,
)
