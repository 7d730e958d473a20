"""Measurements of speed and of statistical promises. `python -m benchmarks` lists them."""
