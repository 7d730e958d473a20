"""Directions studies: coverage, estimators, and attributes shown in steps."""
