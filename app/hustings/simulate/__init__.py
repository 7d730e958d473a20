"""Simulated annotators, whose true preferences are known, played against a running service."""
