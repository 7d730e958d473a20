"""`features` studies: a list for each context, and a prediction that shares evidence between them."""

from hustings.designs.features.design import FeaturesDesign

__all__ = ["FeaturesDesign"]
