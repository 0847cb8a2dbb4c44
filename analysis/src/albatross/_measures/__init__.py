"""What is measured over the experiments of some conditions. The tables, the plots and the report share it."""
