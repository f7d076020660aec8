design_uses = [verb_dep, assets_dep, dependency('ncursesw')]

design_dep = declare_dependency(
  link_with: static_library(
    'design',
    [
      'audition.cpp',
      'bank.cpp',
      'reference.cpp',
      'save_tweaks.cpp',
      'screen.cpp',
      'top.cpp',
      'top_view.cpp',
      'tweak.cpp',
      'verbs.cpp',
      'why.cpp',
      'wording.cpp',
    ],
    dependencies: design_uses,
  ),
  dependencies: design_uses,
)
