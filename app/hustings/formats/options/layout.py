"""Which of a file's columns holds which field of a candidate or a context."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from hustings.formats.options.profiles import take_levels
from hustings.formats.tables import Table, TableError, quote
from hustings.formats.tables.account import first_row_of
from hustings.formats.tables.roles import Roles
from hustings.schemas.attributes import Attribute
from hustings.schemas.candidate import Candidate, Context
from hustings.schemas.files import CandidateFileQuery

_THING = "(option|candidate|idea|proposal|project|statement|comment|item|choice|alternative)"
CANDIDATE_NAMES = {
    "id": ("id", f"{_THING}_id"),
    "text": (
        "text",
        f"{_THING}_(text|body)",
        f"({_THING}_)?title",
        f"{_THING}_name",
        "(your_)?(idea|proposal|suggestion|statement)s?",  # beside these, a `name` is its author's
        "name",
        f"{_THING}s?",
        "label",
    ),
    "description": (f"({_THING}_|short_)?description", "summary", "details"),
    "image_url": ("image_url", "(image|img|picture|photo|thumbnail)(_(url|link|src))?"),
    "cost": ("cost", "(estimated|total|project)_cost|costs|cost_[a-z]{3}", "price(_[a-z]{3})?"),
    "exclusive": ("exclusive(_(group|label))?",),
    "context": ("context",),
    "features": ("features",),
    "responses": ("responses",),
}
"""The patterns of the names for each role, most trusted first."""
_PROMPT = "prompt", "(prompt|question)_text", "instruction", "question", "query", "input", "messages"
_TAGS = "tags?", "category|categories", "topics?"
CONTEXT_NAMES = {
    "id": ("id", "(prompt|question|context)_id"),
    "text": ("text", *_PROMPT),
    "tags": _TAGS,
    "responses": ("responses",),
}
LONG_NAMES = {
    "prompt": _PROMPT,
    "model": ("model", "model_name", "model_id", "generator", "system", "candidate"),
    "response": (
        "response",
        "(response|output|answer)_text|model_(response|output)",
        "output",
        "completion",
        "answer",
    ),
    "id": ("(prompt|question|context|instruction)_id",),
    "tags": _TAGS,
}
_OPTION_OF = {"id": "id_column", "image_url": "image"}
_RESPONSE = re.compile(r"responses?\s*[.:]\s*(.+)", re.IGNORECASE)
_FEATURE = r"features?_(\d+)"


@dataclass(frozen=True)
class Layout:
    places: dict[str, int]
    """By role."""
    features: list[int] = field(default_factory=list)
    responses: dict[str, int] = field(default_factory=dict)
    levels: dict[str, int] = field(default_factory=dict)
    is_unheaded: bool = False
    """The header is the first option."""

    @property
    def is_long(self) -> bool:
        return "response" in self.places

    @property
    def all_places(self) -> list[int]:
        return [*self.places.values(), *self.features, *self.responses.values(), *self.levels.values()]


def header_score(keys: Sequence[str], named: CandidateFileQuery, kind: type[Candidate | Context]) -> int:
    """How much a row looks like the header: 0 if not at all, and 1 if by one word that could be an option."""
    roles, names = Roles(keys), CANDIDATE_NAMES if kind is Candidate else CONTEXT_NAMES
    given = [name for role in (*names, *LONG_NAMES) if (name := _given(named, role))]
    score = 3 * sum(bool(roles.places_of(name)) for name in given) + len(roles.matches("id|text"))
    score += 3 * all(roles.likeliest(LONG_NAMES[role]) for role in ("prompt", "model", "response"))
    if score or any(roles.likeliest(names.get(role, ())) for role in ("id", "text", "image_url")):
        score += sum(bool(roles.likeliest(patterns)) for patterns in names.values())
    return score


def find_layout(
    table: Table,
    roles: Roles,
    named: CandidateFileQuery,
    kind: type[Candidate | Context],
    attributes: Sequence[Attribute],
) -> Layout:
    """Its columns are taken."""
    levels = take_levels(roles, attributes)
    if _is_long(roles, named):
        places = _take(roles, named, LONG_NAMES)
        if missing := [role for role in ("prompt", "model", "response") if role not in places]:
            raise TableError(
                f"{first_row_of(table)}. Say which is the {missing[0]}, with `--{missing[0]} COLUMN`."
            )
        return Layout(places)
    places = _take(roles, named, CANDIDATE_NAMES if kind is Candidate else CONTEXT_NAMES)
    if "description" in places and "text" not in places:
        places["text"] = places.pop("description")
        roles.taken[places["text"]] = "text"
    filled = [place for place in range(len(table.header)) if place not in table.spare]
    if not levels and not places.keys() & {"id", "text", "image_url"}:
        if len(filled) == 1 and not places:
            return Layout({"text": roles.take(filled[0], "text")}, is_unheaded=table.is_spreadsheet)
        raise TableError(
            f"The file needs a column called 'id' or 'text'. {first_row_of(table)}. Name the column to"
            " show with `--text COLUMN`."
            + " If each line is one option, give `--lines`." * (table.format == "csv")
            + _advice_on_prompts(roles)
        )
    numbered = [(int(match[1]), at) for at, match in roles.matches(_FEATURE).items() if kind is Candidate]
    keyed = [
        (match[1], at)
        for at, name in enumerate(table.header)
        if (match := _RESPONSE.fullmatch(name)) and at not in roles.taken.keys() | roles.ignored
    ]
    for role, spread in ("features", numbered), ("responses", keyed):
        if spread and (role in places or len({key for key, _ in spread}) < len(spread)):
            name = quote(table.header[spread[-1][1]])
            raise TableError(f"The column {name} repeats what another holds. Remove one of them.")
        roles.taken |= {at: role for _, at in spread}
    return Layout(places, [at for _, at in sorted(numbered)], dict(keyed), levels)


def refuse_strays(table: Table, roles: Roles, layout: Layout, kind: type[Candidate | Context]) -> None:
    """An unused column may have been meant if it has nearly a field's name, or nothing else is shown."""
    shows = layout.is_long or layout.levels or layout.places.keys() & {"text", "image_url"}
    free = [name for name in kind.model_fields if name not in layout.places and not layout.is_long]
    for place in roles.matches(".+"):
        if not shows or get_close_matches(roles.words[place], free, 1, 0.8):
            raise TableError(
                f"The column {quote(table.header[place])} is not a field of a {kind.__name__.lower()}."
                " Show it with `--text COLUMN`, give `--ignore COLUMN`, or rename it to one of"
                f" {', '.join(kind.model_fields)}.{_advice_on_prompts(roles)}"
            )


def _advice_on_prompts(roles: Roles) -> str:
    advice = " If each row is a model's response to a prompt, give `--model COLUMN` and `--response COLUMN`."
    return advice * bool(roles.likeliest(_PROMPT))


def _given(named: CandidateFileQuery, role: str) -> str | None:
    return getattr(named, _OPTION_OF.get(role, role), None)


def _is_long(roles: Roles, named: CandidateFileQuery) -> bool:
    if named.prompt or named.model or named.response:
        return True
    has_all = all(roles.likeliest(LONG_NAMES[role]) for role in ("prompt", "model", "response"))
    return has_all and not named.text and not roles.matches("text|context|features")


def _take(roles: Roles, named: CandidateFileQuery, names: dict[str, tuple[str, ...]]) -> dict[str, int]:
    for role in CANDIDATE_NAMES.keys() - names.keys():
        if _given(named, role):
            raise TableError(f"A file of prompts has no use for `--{_OPTION_OF.get(role, role)} COLUMN`.")
    if _given(named, "tags") and "tags" not in names:
        raise TableError("Only prompts have tags, so a file of options has no use for `--tags COLUMN`.")
    places = {role: roles.take_named(name, role) for role in names if (name := _given(named, role))}
    for role, patterns in names.items():
        if role not in places and (place := roles.take_likeliest(patterns, role)) is not None:
            places[role] = place
    return places
