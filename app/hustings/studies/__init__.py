"""Use cases: run a study, keep its tallies current, report on it."""
