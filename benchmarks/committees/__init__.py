"""Committees: how good the chosen few are, their bounds, and the time to choose them."""
