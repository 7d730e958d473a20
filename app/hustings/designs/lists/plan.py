"""How well a list study would measure its candidates."""

from dataclasses import replace

from hustings.designs.dealing import dealer_for
from hustings.designs.lists import aiming
from hustings.designs.lists.tally import MOST_CROSSED
from hustings.designs.real_options_plan import (
    MOST_READINGS,
    chain_moments,
    pool_outlook,
    pool_reading,
    set_moments,
)
from hustings.schemas.study import Settings
from hustings.stats.plan import Outlook


def outlook(settings: Settings, count: int, contexts: int, answers: int, orders: int) -> Outlook:
    dealer, contexts = dealer_for(settings, across_contexts=bool(contexts)), max(contexts, 1)
    size, questions = int(dealer.size(count)), dealer.questions(count) * contexts
    answers = int(min(answers, questions))
    draws = min(answers, MOST_READINGS * count // size)
    if dealer.chained:
        moments = chain_moments(count, answers, 1, orders)
    else:
        apart = 0 if settings.sampling == "focus" else dealer.share_apart(count, settings)
        moments = set_moments(settings, dealer, count, contexts, {draws: 1}, orders, apart)
    moments[1:2] = [replace(each, joint=True) for each in moments[1:2]]
    reading = pool_reading(settings, dealer, count, answers, contexts)
    found = pool_outlook(settings, count, count <= MOST_CROSSED, moments, reading, answers)
    spare = aiming.SPARE * settings.questions_per_ballot if size > 2 else answers + 1
    return replace(found, least_even=aiming.EVEN) if size < count and questions >= spare else found
