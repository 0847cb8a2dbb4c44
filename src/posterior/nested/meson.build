sources += files(
  'basis.c',
  'curves.c',
  'information.c',
  'nested.c',
  'quantities.c',
  'risk.c',
)
