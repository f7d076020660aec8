subdir('cli')

# Each folder of verbs adds its dependency here.
verb_folders = []
