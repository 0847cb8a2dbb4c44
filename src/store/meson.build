sources += files(
  'assemble.c',
  'catalog.c',
  'committer.c',
  'definition.c',
  'hdf.c',
  'merge.c',
  'output.c',
  'reader.c',
  'skeleton.c',
  'store.c',
  'writer.c',
)
