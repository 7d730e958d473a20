"""Profiles studies: the effects of levels."""
