"""Moments from answers to random directions."""
