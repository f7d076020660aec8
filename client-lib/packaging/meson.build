install_subdir('../include/cued', install_dir: get_option('includedir'))
install_subdir('../../protocol/include/cued', install_dir: get_option('includedir'))

import('pkgconfig').generate(
  name: 'cued',
  description: 'Client library for the cued game-audio daemon',
  libraries: ['-L${libdir}', '-lcued'],
  libraries_private: ['-lstdc++', '-lm', '-pthread'],
)

# Relative, so that an installed tree can be moved.
include_from_lib = get_option('includedir')
foreach folder : get_option('libdir').split('/')
  include_from_lib = '..' / include_from_lib
endforeach

foreach name : ['cued-config.cmake', 'cued-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {'VERSION': meson.project_version(), 'INCLUDE_FROM_LIB': include_from_lib},
    install_dir: get_option('libdir') / 'cmake/cued',
    install_tag: 'devel',
  )
endforeach
