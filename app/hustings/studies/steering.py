"""Steering a study by its own results: aiming its questions, and closing it once it is decided."""

import numpy as np
from sqlalchemy import Connection

from hustings.designs.base import Design
from hustings.designs.lists.showings import Showings
from hustings.results.figures import guarantee
from hustings.results.ranking import ranking, top_rule
from hustings.results.verdict import welfare_standing
from hustings.results.view import View
from hustings.runtime.cache import Cached
from hustings.runtime.service import BackgroundJob, Service
from hustings.schemas.ranking import RankingQuery
from hustings.stats.arrays import Floats
from hustings.store.studies import Stale, StudyRecord
from hustings.studies import lifecycle

_VERDICT = RankingQuery(limit=1)  # welfare, with the default anytime bounds

_SHARES = Cached[Floats](("edition",), "designs")


async def focus(service: Service, study: StudyRecord, design: Design, renew: bool) -> Floats | None:
    """Each catalog candidate's share of the questions, or None if there are none to go by.

    Shares that lag behind the answers are as unbiased as any, so a ballot need not wait to `renew` them.
    """
    if not design.steered:
        return None
    shares = service.cache.get(_SHARES, study)
    if study.settings.sampling == "uniform" and shares is not None and shares.max() == 1:
        return shares  # all have caught up, until another is added
    if renew:
        latest = await service.directory.fresh(study.id)
        await service.steer_ballots(study, lambda: _renew_shares(service, latest))
    elif shares is None or study.settings.sampling == "uniform":
        service.schedule(study, steer_focus)
    return service.cache.get(_SHARES, study)


async def _renew_shares(service: Service, study: StudyRecord) -> None:
    view = await View.of(service, study)

    def share() -> None:
        scope, settings = view.scope(None), study.settings
        if settings.sampling == "uniform":
            with view.tallies({"showings": lambda: Showings(view.design)}, weighted=False) as tallies:
                wanted = tallies["showings"].shares(view.design)
        else:
            view.will_do = lambda tally: not tally.catching_up(scope).any()  # new weights then change little
            with view.moments({1: view.design.estimator(1)}) as moments:
                promise = guarantee(_VERDICT.in_study(settings))
                contest = welfare_standing(moments[1], scope, promise, top_rule(view, scope, _VERDICT))
                if not contest.test:
                    return
                wanted = contest.focus(settings.margin, moments[1].catching_up(scope))
        shares = np.zeros(len(view.design.catalog))
        shares[scope.numbers] = wanted
        service.cache.put(_SHARES, study, None, shares, shares.nbytes)

    await service.tally_pool.run(share)


async def _close_if_decided(service: Service, study: StudyRecord) -> None:
    settings = study.settings
    if study.status != "open":
        return

    view = await View.of(service, study)
    result = await service.tally_pool.run(ranking, view, _VERDICT.in_study(settings))

    def close(connection: Connection, locked: StudyRecord) -> None:
        """At the very answers that decided it, whatever has come in since."""
        if locked.version != study.version or view.position is None:
            raise Stale
        lifecycle.close(connection, locked, view.position)

    is_a_choice = settings.top < (result.possible or len(view.scope(None).ids))
    is_complete = settings.speaks_for != "panel" or result.annotators >= (settings.max_annotators or 0)
    if is_a_choice and is_complete and result.top and result.top.decided and not result.few_addresses:
        await service.writer.change(study, close)


steer_focus = BackgroundJob(lambda settings: settings.sampling == "focus", _renew_shares)
close_when_decided = BackgroundJob(lambda settings: settings.close_when_decided, _close_if_decided)
