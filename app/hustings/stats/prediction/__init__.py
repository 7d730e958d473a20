"""Predictions from features, and their blend with direct readings."""
