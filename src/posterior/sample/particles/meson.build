sources += files(
  'groups.c',
  'latent.c',
  'moves.c',
  'particles.c',
)
