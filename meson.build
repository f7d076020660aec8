project(
  'cued', 'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: [
    'cpp_std=c++20',
    'warning_level=2',
    'buildtype=custom',
    'optimization=2',
    'debug=false',
    # Headers, not code, take most of the compiler's time and the linter's.
    'unity=on',
    'unity_size=16',
  ],
)

cpp = meson.get_compiler('cpp')
add_project_arguments(
  '-DCUED_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow',
  # Designated initialisers leave out the fields that keep their defaults.
  '-Wno-missing-field-initializers',
  # Fused multiply-adds would let scalar decisions, such as stealing, differ between CPUs.
  '-ffp-contract=off',
  '-fno-math-errno',
  language: 'cpp',
)

root_include = include_directories('.')
threads_dep = dependency('threads')
json_dep = dependency('nlohmann_json')
client_only = get_option('client_only') == 'auto' ? meson.is_subproject() : get_option('client_only') == 'true'

doc_dir = get_option('datadir') / 'doc/cued'
if not (client_only and meson.is_subproject())
  install_data('LICENSE', 'NOTICE', install_dir: doc_dir)
endif

subdir('protocol')
subdir('client-lib')
if not client_only
  cpp.has_header('asio.hpp', required: true)
  subdir('server')
  subdir('tools')
  subdir('systemd')
  subdir('packaging')
  if get_option('tests') and not meson.is_subproject()
    subdir('tests')
  endif
endif
