project('coin', default_options: ['werror=true'])

language = get_option('language')
add_languages(language, native: false)
executable('coin', 'coin.' + language, dependencies: dependency('cued'))
