"""Plans, against what simulated studies went on to need."""
