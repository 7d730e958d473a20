"""Leaderboards: coverage, controls, speed, and agreement with other tools."""
