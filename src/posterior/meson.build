sources += files(
  'exact.c',
  'exact_quantities.c',
  'exact_risk.c',
  'features.c',
  'nested.c',
  'nested_basis.c',
  'nested_curves.c',
  'nested_information.c',
  'nested_quantities.c',
  'nested_risk.c',
  'regression.c',
)
