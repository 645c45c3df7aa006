foreach name : ['space', 'freeze', 'structures']
  unit_tests += {
    'name': 'state_' + name,
    'sources': files('test_' + name + '.c'),
    'dependencies': [state, test_support],
    'threaded': name == 'freeze',
  }
endforeach
