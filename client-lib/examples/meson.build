client_examples = []
foreach name : ['hello', 'meadow']
  client_examples += executable(name, name + '.cpp', dependencies: client_dep)
endforeach
