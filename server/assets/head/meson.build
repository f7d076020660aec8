mysofa_dep = dependency('libmysofa')
kemar_sofa = get_option('kemar_sofa')

# Sanitizers would make the fit's arithmetic over ten times slower. What reads the file keeps them.
head_fit_libs = [
  static_library(
    'head-fit',
    'fit.cpp',
    include_directories: root_include,
    cpp_args: ['-DEIGEN_NO_DEBUG', '-DEIGEN_MPL2_ONLY', '-fno-sanitize=all'],
    dependencies: dependency('eigen3', include_type: 'system'),
    override_options: ['optimization=2'],
  ),
  static_library('sofa-reader', 'measurements.cpp', include_directories: root_include, dependencies: mysofa_dep),
]

built_in_head = custom_target(
  'built-in-head',
  input: kemar_sofa,
  output: 'built_in.cpp',
  command: [
    executable('embed-head', 'embed.cpp', include_directories: root_include, link_with: head_fit_libs),
    '@INPUT@',
    '@OUTPUT@',
  ],
)

head_dep = declare_dependency(
  link_with: static_library(
    'head',
    ['../sofa.cpp', built_in_head],
    link_with: head_fit_libs,
    dependencies: render_dep,
    override_options: ['unity=off'],
  ),
  dependencies: render_dep,
)
