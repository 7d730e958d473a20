"""How well a features study would measure the candidates of one context."""

from collections import Counter
from dataclasses import replace

from hustings.designs.dealing import dealer_for
from hustings.designs.features.circuit import stay_in_context
from hustings.designs.real_options_plan import (
    MOST_READINGS,
    chain_moments,
    pool_outlook,
    pool_reading,
    set_moments,
)
from hustings.schemas.problem import invalid
from hustings.schemas.study import Settings
from hustings.stats.plan import Outlook


def outlook(settings: Settings, count: int, contexts: int, answers: int, orders: int) -> Outlook:
    if (pool := round(count / contexts)) < 2:
        raise invalid("A features study needs at least two candidates for each context.")
    dealer = dealer_for(settings, by_readings=True)
    questions = int(dealer.questions(pool))
    answers = min(answers, questions * contexts)
    stop = min(questions, int(stay_in_context(dealer, pool, settings.questions_per_ballot)))
    if dealer.chained:
        stay = min(answers, questions, max(stop, answers // contexts))  # questions in one context
        moments = chain_moments(pool, stay, answers / (stay * contexts), orders)
    else:
        # An annotator goes so many times round the contexts, then through some more, and ends within one.
        laps, rest = divmod(answers, stop * contexts)
        passed, last = divmod(rest, stop)
        most, stays = min(questions, MOST_READINGS * pool // int(dealer.size(pool))), Counter[int]()
        for further, some in (stop, passed), (last, 1), (0, contexts - passed - 1):
            stays[min(laps * stop + further, most)] += some
        dealt = {stay: some / contexts for stay, some in stays.items() if stay and some}
        moments = set_moments(settings, dealer, pool, 1, dealt, orders)
    # Each answer is one of several in its context, though most annotators may never come to that context.
    reading = pool_reading(settings, dealer, pool, min(answers, max(stop, answers / contexts)), 1)
    proviso = "Candidates share no evidence. Whatever they do share, through the features, lowers the count."
    return replace(pool_outlook(settings, pool, False, moments, reading, answers), proviso=proviso)
