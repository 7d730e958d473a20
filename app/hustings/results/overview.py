"""Which results suit a study, and which of them is its main one."""

from typing import cast

from hustings.auth.access import Visit
from hustings.results.about import places_left
from hustings.results.view import View
from hustings.runtime.cache import Cached
from hustings.schemas.effects import MOST_ON_OFFER
from hustings.schemas.overview import Overview, ResultName
from hustings.store import imports

_OVERVIEW = Cached[Overview](("version", "position"))
_IMPORTED = Cached[tuple[int, int]](("version",))


async def overview(visit: Visit) -> Overview:
    service, study = visit.service, visit.study
    if found := service.cache.get(_OVERVIEW, study):
        return found

    def make(view: View) -> Overview:
        made = Overview(results=_suited(view), full=places_left(view) == 0)
        return service.cache.put(_OVERVIEW, study, None, made)

    async def renew() -> Overview:
        return await service.tally_pool.run(make, await View.of(service, study))

    key = study.key, study.version, study.position, overview
    return cast(Overview, await service.tasks.share(key, renew))


def _suited(view: View) -> list[ResultName]:
    settings, catalog = view.study.settings, view.design.catalog
    with view.census() as census:
        live = census.answers
    imported, judged = _imported(view)
    is_profiles, options = settings.kind == "profiles", len(catalog.active)
    has_ballots = live > 0 or not (imported or judged)
    is_of_models = settings.kind == "list" and bool(catalog.context_ids)
    has_tastes = (options > 2 or is_profiles) and (has_ballots or imported > 0)

    suits: dict[ResultName, bool] = {
        "effects": bool(settings.attributes),
        "ranking": has_ballots,
        "shares": is_profiles and 1 < options <= MOST_ON_OFFER,
        "leaderboard": imported > 0 or (settings.kind in ("list", "features") and has_ballots),
        "agreement": judged > 0,
        "committee": has_tastes and (not is_of_models or settings.committee_size is not None),
        "spread": has_tastes and has_ballots,
        "segments": has_tastes,
        "groups": has_ballots and bool(settings.annotator_fields),
        "quality": has_ballots,
    }
    suited = [name for name, does in suits.items() if does]
    main = "leaderboard" if imported > live else "committee" if settings.committee_size else None
    if settings.kind == "directions" and options:  # they are what it is run for
        main = main or "ranking"
    # Where people answer here, a leaderboard of the same answers is only a second view of the ranking.
    last = ("quality",) if imported or judged or is_of_models else ("leaderboard", "quality")
    return sorted(suited, key=lambda name: (name != main, name in last))


def _imported(view: View) -> tuple[int, int]:
    """How many answers were imported from people, and how many from automatic judges."""
    cache, study = view.service.cache, view.study
    if (found := cache.get(_IMPORTED, study)) is None:
        with view.service.database.read() as connection:
            rows = imports.finished(connection, study)
        judged = sum(row.answers for row in rows if row.automatic)
        found = cache.put(_IMPORTED, study, None, (sum(row.answers for row in rows) - judged, judged))
    return found
