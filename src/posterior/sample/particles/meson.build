sources += files(
  'annealing.c',
  'bridge.c',
  'groups.c',
  'interval.c',
  'latent.c',
  'moves.c',
  'particles.c',
  'population.c',
  'scouts.c',
  'tail_sampler.c',
  'tails.c',
  'tempering.c',
)
