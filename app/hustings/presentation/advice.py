"""Whether to go on asking, and if so, how many more people it may take."""

from hustings.presentation.about import About
from hustings.presentation.words import joined, people, roughly
from hustings.schemas.ranking import Decision, Ranking

_FEWEST = 30  # no forecast is made from fewer people


def advice(ranking: Ranking, about: About) -> str | None:
    """A ranking has no `top` while too few options have scores."""
    top, is_panel = ranking.top, ranking.speaks_for == "panel"
    if about.status != "open" or ranking.refuted or (top is None and ranking.budget is not None):
        return None
    if top and top.decided:
        if explained := ranking.explained_lead:  # that result may need more answers than this one did
            return f"Before you stop asking, see the leaderboard net of {joined(explained.controls)}."
        if is_panel and not about.is_full:  # the service cannot know who is still to come
            return "You can stop asking if everyone on the panel has taken part."
        return "This view needs no more answers." if about.selection else "You can stop asking."
    if top and is_panel and (not about.is_full or about.settings.ballots_per_annotator != 1):
        return "Keep asking: more answers from these same people may decide it."
    if about.is_full:
        return "Every place is taken, so nobody else can take part."
    if top is None:
        return "Keep asking: too few options have scores." if ranking.answers else None
    needed, left = top.annotators_needed or top.annotators_needed_lower or 0, about.places_left
    room = f" There is room for only {people(left)}." if left and left < needed else ""
    return f"Keep asking: {_forecast(top, ranking.annotators)}.{room}"


def _forecast(top: Decision, annotators: int) -> str:
    lower, middle, upper = top.annotators_needed_lower, top.annotators_needed, top.annotators_needed_upper
    if middle:
        fewest, most = roughly(lower or middle), roughly(upper) if upper else "far more"
        return f"about {_more(middle)} may decide it" + f" (from {fewest} to {most})" * (fewest != most)
    if lower:
        return f"it may take {_more(lower)}, or far more"
    doubt = "it is too early to say" if annotators < _FEWEST else "there is no telling"
    return f"{doubt} how many more people it will take"


def _more(count: int) -> str:
    return f"{roughly(count)} more {'person' if count == 1 else 'people'}"
