foreach name : [
  'api',
  'conjugate',
  'distribution',
  'formula',
  'kernels',
  'program',
  'study',
  'table',
  'weights',
]
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: [core_dependency, cmocka]))
endforeach
