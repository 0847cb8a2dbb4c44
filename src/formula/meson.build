sources += files(
  'program_run.c',
  'program_compile.c',
  'graph.c',
)
