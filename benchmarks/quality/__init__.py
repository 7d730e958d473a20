"""Flags on careless annotators."""
