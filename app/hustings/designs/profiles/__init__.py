"""Conjoint studies: questions are pairs of random profiles, and a utility is a sum of levels' effects."""

from hustings.designs.profiles.design import ProfilesDesign

__all__ = ["ProfilesDesign"]
