subdir('link')
