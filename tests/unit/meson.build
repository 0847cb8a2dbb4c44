foreach name : [
  'api',
  'conjugate',
  'distribution',
  'formula',
  'study',
  'table',
]
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: [core_dependency, cmocka]))
endforeach
