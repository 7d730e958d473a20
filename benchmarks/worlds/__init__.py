"""Simulated populations with known true values, which the benchmarks and the tests share."""
