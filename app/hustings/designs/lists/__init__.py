"""`list` studies: real pairs from a list, with a candidate's net win rate as its utility."""

from hustings.designs.lists.design import ListDesign

__all__ = ["ListDesign"]
