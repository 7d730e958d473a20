"""Studies whose questions are random directions, and whose utilities are linear (Ge et al., 2026)."""

from hustings.designs.directions.design import DirectionsDesign

__all__ = ["DirectionsDesign"]
