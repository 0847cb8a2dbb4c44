sources += files(
  'document.c',
  'events.c',
)
