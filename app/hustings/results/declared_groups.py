"""Which declared groups each camp draws on."""

import numpy as np

from hustings.results.figures import rounded
from hustings.results.privacy import may_be_shown
from hustings.results.view import View
from hustings.schemas import limits
from hustings.schemas.segments import DeclaredGroup
from hustings.stats.population.camps import Camps, people_by_category

ROUNDED_TO = 5  # people


def declared_groups(view: View, camps: Camps, for_admin: bool) -> list[list[DeclaredGroup]]:
    """For each camp, the most over-represented first.

    A share times a camp's size is a count of people, and counts can be subtracted. So a viewer gets only
    the categories that they could ask for with `where`, and only from counts that have been rounded.
    """
    found: list[list[DeclaredGroup]] = [[] for _ in camps.shares]
    fields = view.study.settings.annotator_fields
    cells = view.cells(camps.labels) if fields else []
    for place, (field, declared) in enumerate(fields.items()):
        if place in dict(view.group):
            continue
        numbers = {category: number for number, category in enumerate(declared, 1)}  # 0 if none was given
        categories = np.array([numbers.get(cell[place] or "", 0) for cell in cells])
        people, asked = people_by_category(camps, categories), np.bincount(categories)
        sizes = people.sum(axis=0)
        if not for_admin:
            people = ROUNDED_TO * np.round(people / ROUNDED_TO)
        shares, overall = (
            rounded(np.minimum(each, 1)) for each in (people / sizes, people.sum(axis=1) / sizes.sum())
        )
        for number in np.flatnonzero(asked[1:]) + 1:
            category = declared[number - 1]
            group = tuple(sorted([*view.group, (place, category)]))
            if for_admin or (asked[number] >= limits.SMALLEST_GROUP and may_be_shown(view, group)):
                for camp in np.flatnonzero(for_admin | (sizes >= limits.SMALLEST_GROUP)):
                    share = shares[number, camp]
                    found[camp].append(
                        DeclaredGroup(field=field, category=category, share=share, overall=overall[number])
                    )
    return [sorted(groups, key=lambda each: each.overall - each.share) for groups in found]
