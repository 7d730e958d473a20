"""A running service under strain: limits, isolation, and its API contract."""
