sources += files(
  'choose.c',
  'scalar.c',
)

# Only this one file may use AVX2, so that the same build runs on a node without it.
vector_maths = cc.find_library('mvec', required: false)
if host_machine.cpu_family() == 'x86_64' and vector_maths.found()
  add_project_arguments('-DHAVE_AVX2_KERNELS', language: 'c')
  core_dependencies += vector_maths
  kernel_libraries += static_library(
    'avx2',
    'avx2/avx2.c',
    c_args: ['-mavx2', '-mfma', '-ffp-contract=fast'],
    include_directories: includes,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
elif host_machine.cpu_family() == 'x86_64'
  warning('libmvec (glibc 2.22 or later) was not found: only the plain kernels will be built')
endif
