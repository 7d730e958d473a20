"""Which of a file's columns say who was compared and who won, in the layouts that other tools write."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hustings.formats.tables import TableError
from hustings.formats.tables.roles import Roles
from hustings.schemas.imports import Columns

THINGS = [
    "model",
    "generator",
    "system",
    "candidate",
    "item",
    "option",
    "alternative",
    "alt",
    "condition",
    "stimulus",
    "player",
    "team",
    "product",
    "design",
    "variant",
    "method",
    "agent",
    "image",
    "choice",
]
"""What files call the things that are compared, most trusted first."""
_THING = f"(?:{'|'.join(THINGS)})"

NAMES = {
    "winner": (
        *("winner", "winner_id", "winner_name", f"(winner|winning|chosen|preferred|selected)_{_THING}(_id)?"),
        *(
            "label",
            "g1_winner",
            "(winner|verdict)_ab",
            "verdict",
            "preference",
            "preferred",
            "choice",
            "chosen",
        ),
        *("selected", "selection", "better", "best", "vote", "outcome", "result", "decision", "judge?ment"),
        *("answer", "(left|a|first)_(won|wins?)"),
    ),
    "loser": ("loser", "loser_id", "loser_name", f"(loser|losing|rejected)_{_THING}(_id)?"),
    "swapped": ("g2_winner", "(winner|verdict)_(ba|swapped|reversed)", "(swapped|reversed)_(winner|verdict)"),
    "tie": (
        "winner_tie",
        "(is_|was_)?(a_)?(tie|tied|draw|drawn|equal|no_preference|indifferent)(_flag)?",
        "(n_|num_)?(ties|draws)",
    ),
    "both_bad": ("(is_|winner_)?(tie_)?both_bad",),
    "outcome": ("outcome", "result", "(outcome|result)_type"),
    "value": ("value",),
    "best": (f"(best|most)(_{_THING})?", "winner", "chosen", "choice", "selected"),
    "worst": (f"(worst|least)(_{_THING})?", "loser"),
    "order": ("ranking", "order"),
    "candidate": ("candidate", *(f"{thing}(_id)?" for thing in THINGS)),
    "rating": ("rating",),
    "winner_text": ("winner_text", "winner_name"),
    "loser_text": ("loser_text", "loser_name"),
    "type": ("type",),
    "comparisons": ("comparisons",),
}
"""The patterns of the names for each role, most trusted first. Those of the sides depend on each other."""

_SIDES_OF_THING = "{}_(#)", "{}_(#)_name", "{}_(#)_id", "(#)_{}", "(#)_{}_(?:name|id)"
_BARE_SIDES = "(#)(?:_name|_id)?"
"""The names of the columns of candidates, in which `#` is a `_LABEL`."""
_LABEL = r"left|right|first|second|home|away|white|black|[a-hxy]|\d{1,3}"
_PAIRS = [
    pair.split()
    for pair in ["left right", "a b", "1 2", "0 1", "x y", "first second", "home away", "white black"]
]
_BY_SIDE = {
    "won": "winner_{0}|{0}_won",
    "wins": "(n_|num_)?(wins?|votes)_{0}|{0}_(wins?|votes)",
    "score": "(score|points|goals)_{0}|{0}_(score|points|goals)",  # a `rating` is mostly from before the game
}
_STATUS = "((match|game|battle|comparison|pair|vote|verdict|result|outcome|winner|tie)_)?status"
_RANK = r"(?:rank|place)_(\d+)|(\d+)(?:st|nd|rd|th)(?:_(?:choice|place))?"


class Kind(NamedTuple):
    name: str
    needs: set[str]
    may_have: set[str]


_TIES = {"tie", "both_bad"}
WINNERS = Kind("winners and losers", {"winner", "loser"}, {*_TIES, "outcome", "winner_text", "loser_text"})
CHOICES = Kind("choices from sets", {"items", "best"}, {"worst"})
ONE_HOT = Kind("pairs with a column for each outcome", {"left", "right", "left_won", "right_won"}, _TIES)
VERDICTS = Kind(
    "pairs with a verdict",
    {"left", "right", "winner"},
    {*_TIES, "swapped", "value", "candidate", "rating", "type", "comparisons"},
)
TALLIES = Kind("pairs with their wins", {"left", "right", "left_wins", "right_wins"}, {"tie"})
DIFFERENCES = Kind("pairs with a difference", {"left", "right", "value"}, set())
SCORES = Kind("pairs with scores", {"left", "right", "left_score", "right_score"}, set())
RANKS = Kind("orders", {"ranks"}, set())
RATINGS = Kind("ratings", {"candidate", "rating"}, set())
ORDERS = Kind("orders", {"order"}, set())
MATRIX = Kind("a matrix of wins", {"names", "wins"}, set())
KINDS = WINNERS, CHOICES, ONE_HOT, TALLIES, VERDICTS, DIFFERENCES, SCORES, RANKS, RATINGS, ORDERS
"""The first that fits is taken. A matrix is told by its rows, and not by its header."""

_SEVERAL = "items", "ranks", "wins"
_NAMEABLE = [
    role for role in Columns.model_fields if any(role in each.needs | each.may_have for each in KINDS)
]


class Layout(NamedTuple):
    kind: Kind
    places: dict[str, list[int]]
    """By role. All but `items`, `ranks` and `wins` have one."""


def of_candidates(layout: Layout, named: Columns) -> set[int]:
    """The places of the columns that hold candidates, and at most a few other words."""
    roles = ["left", "right", "loser", "candidate", "items", "ranks", "best", "worst"]
    roles += ["winner", "swapped"] * (named.coding is None)
    return {place for role in roles for place in layout.places.get(role, ())}


def status_columns(roles: Roles, kind: Kind) -> dict[str, list[int]]:
    """Those that may mark ties. They are not taken, since their other words may void rows."""
    places = list(roles.matches(_STATUS)) if kind in (WINNERS, ONE_HOT, VERDICTS) else []
    return {"status": places} if places else {}


def is_header(keys: Sequence[str], named: Columns) -> bool:
    try:
        return find_layout(Roles(keys), named) is not None
    except TableError:
        return False


def find_layout(roles: Roles, named: Columns) -> Layout | None:
    """Its columns are taken. A column that was named for one role is not recognised as another."""
    given = {
        role: [roles.take_named(name, role) for name in (names if isinstance(names, list) else [names])]
        for role in _NAMEABLE
        if (names := getattr(named, role))
    }
    is_coded = named.coding not in (None, "difference")  # numbers with a coding are verdicts
    if is_coded and "value" in given and "winner" not in given:
        given["winner"] = given.pop("value")
        roles.taken[given["winner"][0]] = "winner"
    found = {role: roles.likeliest(patterns) for role, patterns in NAMES.items()}
    found |= _sides(roles, given) | {"ranks": _ranks(roles)} | given
    if is_coded and not found["winner"]:
        found["winner"] = found.pop("value")
    if found.get("left_wins") and found.get("right_wins") and not found.get("left") and found["loser"]:
        found["left"], found["right"] = found.pop("winner"), found.pop("loser")
    if "swapped" not in given and not _is_first_verdict(roles, found.get("winner", []), found["swapped"]):
        del found["swapped"]
    for kind in KINDS:
        if all(map(found.get, kind.needs)) and given.keys() <= kind.needs | kind.may_have:
            places: dict[str, list[int]] = {}
            for role in [*sorted(kind.needs), *sorted(kind.may_have)]:
                own = [at for at in found.get(role, ()) if role in given or at not in roles.taken]
                if own:
                    places[role] = own if role in _SEVERAL else [roles.only(own)]
                    roles.taken |= dict.fromkeys(own, role)
            return Layout(kind, places) if kind.needs <= places.keys() else None
    return None


def has_sides(roles: Roles) -> bool:
    """Among the columns that have no role."""
    return bool(_sides(roles, {}).get("left"))


def _is_first_verdict(roles: Roles, winner: list[int], swapped: list[int]) -> bool:
    """Beside `g1_winner` and `g2_winner`, a plain `winner` has weighed both already."""
    if not winner or not swapped:
        return False
    is_one_of_two = [
        bool(re.fullmatch(r"g\d_?winner|.*_(ab|ba)", roles.words[at[0]])) for at in (winner, swapped)
    ]
    return is_one_of_two[0] or not is_one_of_two[1]


def _sides(roles: Roles, given: dict[str, list[int]]) -> dict[str, list[int]]:
    """`left` and `right` with the columns that belong to each, or the `items` of a longer series."""
    labels, found = (
        {"left": "left", "right": "right"},
        {
            side: roles.likeliest([side, f"model_{letter}"] if given.keys() & {"left", "right"} else [side])
            for side, letter in (("left", "a"), ("right", "b"))
        },
    )
    if not all(found.values()) and not given.keys() & labels.keys():
        header = " ".join(roles.words)
        forms = [form.format(thing) for thing in THINGS if thing in header for form in _SIDES_OF_THING]
        for series in (_series(roles, form) for form in [*forms, _BARE_SIDES]):
            pair = next((pair for pair in _PAIRS if series.keys() >= set(pair)), None)
            if pair and len(series) > 2 and all(len(label) <= 3 for label in series):
                return {"items": [at for places in series.values() for at in places]}
            if pair:
                labels = dict(zip(labels, pair, strict=True))
                found = {side: series[label] for side, label in labels.items()}
                break
    for side, label in labels.items():
        if places := given.get(side) or found[side]:
            name = roles.words[places[0]] or label
            own = f"({'|'.join([label, name, *re.findall(r'[0-9]+$|(?<=_)[a-z]$', name)])})"
            found |= {
                f"{side}_{role}": roles.likeliest([form.format(own)]) for role, form in _BY_SIDE.items()
            }
    if not (found.get("left_wins") and found.get("right_wins")):
        found |= {"left_wins": roles.likeliest(["wins"]), "right_wins": roles.likeliest(["losses"])}
    return found


def _series(roles: Roles, form: str) -> dict[str, list[int]]:
    """The columns of this form, by their labels."""
    series: dict[str, list[int]] = {}
    for place, match in roles.matches(form.replace("#", _LABEL)).items():
        series.setdefault(match[1], []).append(place)
    return series


def _ranks(roles: Roles) -> list[int]:
    """Columns for the first, the second and so on."""
    found = {place: int(match[1] or match[2]) for place, match in roles.matches(_RANK).items()}
    return sorted(found, key=found.__getitem__) if len(set(found.values())) == len(found) > 1 else []
