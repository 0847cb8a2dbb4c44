project(
  'albatross',
  version: '0.3.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2'],
)

# As a Python package, everything is installed inside the package's own folder.
as_package = get_option('python_package')
if as_package
  package_dir = import('python').find_installation(pure: get_option('parts') == 'python').get_install_dir() / 'albatross'
  install_subdir(
    'analysis/src/albatross',
    install_dir: package_dir,
    strip_directory: true,
    exclude_directories: [
      '__pycache__', '_fit/__pycache__', '_measures/__pycache__', '_report/__pycache__', 'live/__pycache__',
      'plots/__pycache__',
    ],
  )
endif
install_subdir('jobs/studies', install_dir: as_package ? package_dir : get_option('datadir') / 'albatross')
if get_option('parts') == 'python'
  subdir_done()
endif
with_program = get_option('parts') == 'all' and host_machine.system() != 'emscripten'
# Elsewhere the program only fits real data.
simulates = with_program and host_machine.system() == 'linux'

# Each has its name, and its packages in Debian and in conda-forge. All are looked for first, so that one message can
# name all that are missing.
libraries = {
  'gsl': ['GSL', 'libgsl-dev', 'gsl'],
  'libsodium': ['libsodium', 'libsodium-dev', 'libsodium'],
  'yaml-0.1': ['libyaml', 'libyaml-dev', 'yaml'],
}
if simulates
  libraries += {'hdf5': ['HDF5', 'libhdf5-dev', 'hdf5']}
endif
if with_program
  libraries += {'jansson': ['Jansson', 'libjansson-dev', 'jansson']}
endif
found = {}
missing = []
has_compiler = add_languages('c', native: false, required: false)
if not has_compiler
  missing += [['a C compiler', 'build-essential', 'c-compiler']]
endif
if not find_program('pkg-config', 'pkgconf', required: false).found()
  missing += [['pkg-config', 'pkg-config', 'pkg-config']]
endif
foreach name, packages : libraries
  # Meson adds HDF5's high-level library by itself.
  how = name == 'hdf5' and has_compiler ? {'language': 'c'} : {'method': 'pkg-config'}
  found += {name: dependency(name, include_type: 'system', required: false, kwargs: how)}
  if not found[name].found()
    missing += [packages]
  endif
endforeach
if missing.length() > 0
  names = []
  debian = []
  conda = []
  foreach packages : missing
    names += packages[0]
    debian += packages[1]
    conda += packages[2]
  endforeach
  error('\n'.join([
    'albatross cannot be built without ' + ', '.join(names) + '. Install what is missing, and try again.',
    '  On Debian or Ubuntu, as root:  apt-get install ' + ' '.join(debian),
    '  Anywhere, with conda:          conda install -c conda-forge ' + ' '.join(conda),
    'If you only want to read results, give pip the option -Csetup-args=-Dparts=python, which compiles nothing.',
  ]))
endif

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DALBATROSS_VERSION="@0@"'.format(meson.project_version()),
  '-fno-math-errno',
  '-fopenmp-simd',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wmissing-prototypes',
  language: 'c',
)
# Clang would fuse multiplications with additions where a processor can, and so give other numbers there. It also
# warns of each `omp simd` loop that it leaves as it is.
if cc.get_id() != 'gcc'
  add_project_arguments('-ffp-contract=off', '-Wno-pass-failed', language: 'c')
endif
# macOS declares lgamma_r only with this.
if host_machine.system() == 'darwin'
  add_project_arguments('-D_REENTRANT', language: 'c')
endif
# A module cannot choose its instructions as it starts, so all of it may use those of the kernels.
if host_machine.system() == 'emscripten'
  add_project_arguments('-msimd128', language: 'c')
endif

# On Windows, GCC does not align the stack for the AVX registers that it saves there (its bug 54412).
if cc.get_id() == 'gcc' and host_machine.system() == 'windows'
  add_project_arguments('-Wa,-muse-unaligned-vector-move', language: 'c')
endif

includes = include_directories('include', 'src')
core_dependencies = [cc.find_library('m', required: false), found['gsl'], found['libsodium'], found['yaml-0.1']]
# With threads, WebAssembly would need shared memory, which static hosting does not allow.
if host_machine.system() != 'emscripten'
  core_dependencies += dependency('threads')
endif

# The library: everything from a study's text to an experiment's record.
sources = []
kernel_libraries = []
foreach folder : [
  'base', 'kernels', 'stats', 'formula', 'family', 'study', 'trial', 'posterior', 'design', 'check', 'measure',
  'experiment', 'api',
]
  subdir('src' / folder)
endforeach
core = static_library(
  'core',
  sources,
  include_directories: includes,
  dependencies: core_dependencies,
  link_whole: kernel_libraries,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
core_dependency = declare_dependency(link_with: core, include_directories: includes, dependencies: core_dependencies)

if host_machine.system() == 'emscripten'
  subdir('src/javascript')
  subdir_done()
endif

library = shared_library(
  'albatross',
  library_sources,
  include_directories: includes,
  link_whole: core,
  gnu_symbol_visibility: 'hidden',
  dependencies: core_dependencies,
  install: true,
  kwargs: as_package ? {'install_dir': package_dir / 'live'} : {'version': meson.project_version()},
)
if not as_package
  import('pkgconfig').generate(library, description: 'Bayesian adaptive design under a model that may be wrong')
  install_subdir('include/albatross', install_dir: get_option('includedir'))
endif
if not with_program
  subdir_done()
endif

# The program adds the only folders that know processes, HDF5 and MPI.
sources = file_sources
program_dependencies = [core_dependency, found['jansson']]
program_options = []
if simulates
  mpi = dependency('mpi', language: 'c', include_type: 'system', required: get_option('mpi'))
  program_dependencies += [found['hdf5'], mpi]
  program_options += mpi.found() ? ['-DHAVE_MPI'] : []
  foreach folder : ['process', 'store', 'dispatch', 'cli']
    subdir('src' / folder)
  endforeach
else
  sources += files('src/cli/main.c', 'src/cli/options.c', 'src/cli/table.c')
  subdir('src/cli/fit')
endif
if host_machine.system() == 'windows'
  resources = 'jobs/lib/cross/windows'
  sources += import('windows').compile_resources(resources / 'albatross.rc', depend_files: resources / 'albatross.manifest')
endif
executable(
  'albatross',
  sources,
  c_args: program_options,
  dependencies: program_dependencies,
  install: true,
  install_dir: as_package ? package_dir / 'live' : get_option('bindir'),
)

cmocka = dependency('cmocka', required: false, include_type: 'system')
if cmocka.found() and simulates and not as_package
  subdir('tests/unit')
endif
