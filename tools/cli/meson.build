# What any verb is written with.
verb_dep = declare_dependency(dependencies: [protocol_dep, dependency('fmt')])
