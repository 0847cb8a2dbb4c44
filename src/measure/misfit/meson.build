sources += files(
  'bend.c',
  'guesses.c',
  'lapses.c',
  'misfit.c',
  'random_function.c',
)
