sources += files(
  'albatross.c',
  'participant.c',
)
