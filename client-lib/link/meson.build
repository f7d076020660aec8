link_lib = static_library(
  'link',
  ['connect.cpp', 'socket_path.cpp', 'spawn.cpp'],
  include_directories: [root_include, public_protocol_include],
  gnu_symbol_visibility: 'inlineshidden',
)

link_dep = declare_dependency(link_with: link_lib, dependencies: protocol_dep)
