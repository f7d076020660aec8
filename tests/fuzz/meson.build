# These compile anywhere, so that they are linted, but link only in the build that tests/fuzz/run sets up.
foreach target : ['banks', 'logs', 'requests']
  executable(
    target,
    [target + '.cpp', 'harness.cpp', '../engine/traffic.cpp'],
    dependencies: [shorthand_dep, engine_dep, replay_dep],
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endforeach
