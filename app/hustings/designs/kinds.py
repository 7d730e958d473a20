"""The design for each kind of study."""

from hustings.designs.base import Design
from hustings.designs.directions import DirectionsDesign
from hustings.designs.features import FeaturesDesign
from hustings.designs.lists import ListDesign
from hustings.schemas.study import Kind

DESIGNS: dict[Kind, type[Design]] = {
    "directions": DirectionsDesign,
    "list": ListDesign,
    "features": FeaturesDesign,
}
