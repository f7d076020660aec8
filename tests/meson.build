cpp.has_header('doctest/doctest.h', required: true)

# The suites spend their time in the product, so optimising them would only slow the build.
test_options = ['optimization=0']

subdir('support')
foreach suite : ['protocol', 'dsp', 'assets', 'engine', 'replay', 'daemon', 'client', 'cli', 'design', 'install', 'manual']
  subdir(suite)
endforeach
subdir('fuzz')
