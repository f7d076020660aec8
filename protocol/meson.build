public_protocol_include = include_directories('include')

protocol_sources = files(
  'bank_file.cpp',
  'base64.cpp',
  'daemon_ops.cpp',
  'design_ops.cpp',
  'json.cpp',
  'json_advice.cpp',
  'json_source.cpp',
  'options.cpp',
  'read.cpp',
  'replies.cpp',
  'requests.cpp',
  'rules.cpp',
  'schema.cpp',
  'shape.cpp',
  'suggest.cpp',
  'wire.cpp',
  'write.cpp',
)

protocol_lib = static_library(
  'protocol',
  protocol_sources,
  include_directories: [root_include, public_protocol_include],
  dependencies: json_dep,
  gnu_symbol_visibility: 'inlineshidden',
  # A shape must be specialised before any use of it in the same file.
  override_options: ['unity=off'],
)

protocol_dep = declare_dependency(link_with: protocol_lib, include_directories: [root_include, public_protocol_include])
