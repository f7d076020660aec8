support_args = [
  '-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS',
  '-DCUED_BUILD_DIR="@0@"'.format(meson.project_build_root()),
  '-DCUED_SOURCE_DIR="@0@"'.format(meson.project_source_root()),
]
support_dep = declare_dependency(
  link_with: static_library(
    'test-support',
    ['files.cpp', 'main.cpp', 'measure.cpp'],
    include_directories: root_include,
    cpp_args: support_args,
    dependencies: [sndfile_dep],
    override_options: ['optimization=1', 'unity=off'],
  ),
  include_directories: root_include,
  compile_args: support_args,
  dependencies: [sndfile_dep, threads_dep],
)

# support_dep, with process.hpp and terminal.hpp. A test that starts the daemon also needs `depends: cued_exe`.
process_dep = declare_dependency(
  link_with: static_library(
    'test-process',
    ['process.cpp', 'terminal.cpp'],
    dependencies: [support_dep, protocol_dep],
    override_options: test_options,
  ),
  dependencies: [support_dep, protocol_dep],
)
