sources += files(
  'stream.c',
)
