foreach name : [
  'api',
  'conjugate',
  'distribution',
  'formula',
  'kernels',
  'study',
  'table',
  'weights',
]
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: [core_dependency, cmocka]))
endforeach
