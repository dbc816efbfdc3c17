"""Public data sets, metrics and the benchmarks that use them."""
