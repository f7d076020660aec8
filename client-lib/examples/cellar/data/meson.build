cellar_bank = import('fs').copyfile('sounds.json')

cellar_sounds = custom_target(
  'cellar-sounds',
  output: ['theme.wav', 'wasp.wav', 'ghost.wav', 'step1.wav', 'step2.wav', 'step3.wav'],
  command: [executable('make-sounds', 'make_sounds.cpp'), '@OUTDIR@'],
  build_by_default: true,
)
