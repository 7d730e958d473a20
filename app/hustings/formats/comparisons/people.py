"""Who answered. Intervals rest on the number of people, so a wrong column makes them far too narrow."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from typing import cast

import numpy as np

from hustings.formats.comparisons.people_fields import completed
from hustings.formats.lookalikes import caseless, lookalikes
from hustings.formats.tables.account import Account
from hustings.formats.tables.cells import MISSING, TableError, quote, quote_all
from hustings.formats.tables.column import PLAIN_ID, Column, Names
from hustings.formats.tables.merged import looks_merged, merged_doubt
from hustings.formats.tables.roles import Roles, fits, words
from hustings.formats.tables.table import Field
from hustings.presentation.words import counted
from hustings.schemas.imports import Columns
from hustings.stats.arrays import Bools, Ints
from hustings.stats.leaderboard.details import CONTEXT, Details, Labels
from hustings.stats.leaderboard.tally import ANONYMOUS, Records

PERSON = (
    "(annotator|worker|judge|rater|user|participant|respondent|observer|voter|reviewer|assessor|evaluator"
    "|labell?er|grader|contributor|coder|person|listener|turker|performer|panell?ist|taster|juror)"
)
_ID = "(id|ids|name|code|hash|key|number|no|nr|num|uuid|uid|email|idx|index|identifier|token)"
_NAME = "(full_|your_|nick)?name"
_WHOSE = "(hashed|anon|anonymous|anonymi[sz]ed|mturk|amt|prolific|crowd|human|unique|external)"
_PERHAPS = (
    "(subject|subj|sub|author|expert|student|member|customer|account|visitor|viewer|tester|teacher|examiner"
    "|marker|reader|patient|client|consumer|employee|volunteer|interviewee|referee|critic|human|device|cookie"
    "|operator|annotateur|teilnehmer|bewerter|nutzer|benutzer|proband|utilisateur|juge|usuario|evaluador|participante)"
)
_OF_A_SITTING = "(response|resp|case|run|survey|assignment|submission|part|panel|sona|distinct|anonymous)"
TIERS = {
    "person": f"({_WHOSE}_)?{PERSON}(_(private|public|pseudo))?(_{_ID}){{0,2}}|prolific_p?id|mturk_id"
    f"|(subject|subj)_{_ID}|judge_(model|llm)",
    "perhaps": f".*{PERSON}(_{_ID})?|({_WHOSE}_)?{_PERHAPS}(_{_ID})?|.*ed_by|{_ID}_{PERSON}"
    rf"|{PERSON}_(.+_)?({_ID}|\d+|label|initials|model|llm)|{_OF_A_SITTING}_id|sys_resp_num|(uu|[pus])?id"
    f"|who|by|pp[nt]?|vpn?|{_NAME}|initials|login|e_mail(_address)?|fingerprint",
    "session": f"session(_{_ID})?",
    "address": "((hashed|client|remote|user)_)?ip(_addr(ess)?)?(_hash)?",
}
"""The columns that may say who answered, most trusted first."""
_OF_THE_ANSWER = (
    f"{TIERS['person']}|(({PERSON}|annotation|answer|vote|judge?ment|rating|assignment|session)_)?"
    "(meta|meta_data|info|details|extras?|data)?"
)
"""Objects about an answer or who gave it. A person in any other, such as a prompt, may be its author."""
_OBJECT = re.compile(r"""\s*\{\s*["'].*["']\s*:""")
"""As JSON, or as Python prints it."""
_OTHERWISE = "give `--independent` if every row is from a different person."


def may_name(keys: Sequence[str]) -> bool:
    """Whether a field of an object may say who answered. The first of its `keys` is its column's name."""
    parent, own = map(words, keys[-2:])
    if fits(TIERS["person"], parent):  # the object describes a person
        return fits(f"{_ID}|{TIERS['person']}|{TIERS['perhaps']}", own)
    # Any object may have an id or a name, so these tell only under a name that may be a person's.
    name = f"{parent}_{own}" if fits(f"{_ID}|{_NAME}", own) else own
    return any(fits(pattern, name) for pattern in TIERS.values())


def possible_columns(roles: Roles, named: Columns, from_fields: Mapping[int, Field]) -> dict[str, list[int]]:
    """The places to read, by tier."""
    if named.independent:
        return {}
    if named.annotator:
        return {"named": [roles.take_named(named.annotator, "annotator")]}
    found: dict[str, list[int]] = {tier: [] for tier in TIERS}
    for place in roles.matches(".+"):
        if not (field := from_fields.get(place)):
            tiers = [tier for tier in TIERS if fits(TIERS[tier], roles.words[place])]
        elif field.place in roles.ignored:
            continue
        else:
            tiers = _tiers_of_field([roles.names[field.place], *field.keys])
        for tier in tiers:
            found[tier].append(place)
    fields: list[str] = []
    for tier, places in found.items():  # a field stands in for its object, unless it is less trusted
        fields += [roles.names[at] for at in places if at in from_fields]
        found[tier] = [
            at for at in places if not any(own.startswith(f"{roles.names[at]}.") for own in fields)
        ]
    # A judge's intervals do not rest on who it is.
    return {"person": found["person"]} if named.automatic else found


def _tiers_of_field(keys: Sequence[str]) -> list[str]:
    if not may_name(keys):
        return []
    names = words(keys[-1]), words("_".join(keys[-2:]))
    tiers = [tier for tier in TIERS if any(fits(TIERS[tier], name) for name in names)]
    return tiers if tiers and all(fits(_OF_THE_ANSWER, words(key)) for key in keys[:-1]) else ["perhaps"]


def read_people(
    possible: dict[str, list[int]], columns: Mapping[int, Column], account: Account, named: Columns
) -> tuple[list[str], Ints]:
    """The annotators' ids, and each row's as its place among them, or -1."""
    keep = account.keep

    def doubt(problem: str) -> None:
        if not (named.annotator or named.automatic):
            raise TableError(
                f"{problem} If that is right, name it with `--annotator COLUMN`. Or {_OTHERWISE}"
            )
        account.warnings.append(problem)

    if (column := _choose(possible, columns, account, doubt)) is None:
        return [], np.full(len(keep), -1, np.int32)
    is_plain = all(map(re.compile(PLAIN_ID).fullmatch, column.cells))
    if not is_plain and (keep & column.test(_OBJECT.match)).any():
        doubt(
            f"The column {quote(column.name)} holds objects, and any two that differ count as two people."
            " If one of their fields says who answered, give `--annotator COLUMN.FIELD`."
        )
    if looks_merged(column):
        if column.filled().sum() == len(column.cells) - 1:  # nobody is named twice
            raise TableError(f"{merged_doubt(column)} If each row is another person, give `--independent`.")
        account.warnings.append(merged_doubt(column))
    account.roles.taken[column.place] = "annotator"
    if is_plain and keep.all():
        ids, people = column.cells, cast(Ints, column.codes)
    else:
        names = Names()
        people = column.ids(lambda text: names.number(text) if text else -1, keep)
        ids = list(names.numbers)
    account.warnings += lookalikes("annotators", ids, shape=caseless)
    return ids, people


def name_the_unnamed(
    records: Records, person: Ints, candidates: list[str], first: int, account: Account
) -> list[str]:
    """Make annotators, numbered from `first`, of the unnamed people who gave several of the records.

    Their ids come from the file's content, so that another file's people are others, and a repeat is noticed.
    """
    if not (unnamed := records["annotator"] == ANONYMOUS).any():
        return []
    numbers, own = np.unique(person[unnamed], return_inverse=True)
    records["annotator"][unnamed] = first + own
    stamp = hashlib.sha256(repr(candidates).encode() + records.tobytes()).hexdigest()[:8]
    account.notes.append(f"Answers that name no annotator count as from {len(numbers):,} different people.")
    return [f"unnamed-{stamp}-{number + 1}" for number in range(len(numbers))]


def as_one_judge(records: Records, details: Details, ids: list[str], named: int, account: Account) -> Details:
    """Take the annotators out of the records. The first few `ids` are `named` by the file.

    The others each stand for a row of several comparisons. Those err together, and so get a context.
    """
    if named > 1:
        account.warnings.append(
            f"The votes of {quote_all(ids[:named], 3)} count as one automatic judge's. To keep judges apart,"
            " take each with `--where COLUMN=VALUE`."
        )
    account.notes.append("As asked, the answers count as the votes of an automatic judge.")
    if len(ids) > named and CONTEXT not in details.labels:
        rows = np.maximum(records["annotator"] - named, -1)
        details = details.labelled(CONTEXT, Labels(ids[named:], rows))
    records["annotator"] = ANONYMOUS
    return details


def _choose(
    possible: dict[str, list[int]],
    columns: Mapping[int, Column],
    account: Account,
    doubt: Callable[[str], None],
) -> Column | None:
    keep = account.keep
    for tier, places in possible.items():
        whole = [completed(columns[at], _is_own_id(columns[at].name)) for at in places]
        found = [column for column, _ in whole if tier == "named" or _has_values(column, keep)]
        if tier in ("perhaps", "address"):  # one that never repeats would change nothing
            found = [each for each in found if len(each.in_use(keep)) < keep.sum()]
        if found and (
            tier in ("perhaps", "address")
            or not all(_group_alike(found[0], each, keep) for each in found[1:])
        ):
            raise TableError(
                f"{'The column' if len(found) == 1 else 'Any of'} {quote_all([each.name for each in found])}"
                " may say who answered, which decides how wide the intervals are. Name the column with"
                f" `--annotator COLUMN`, or {_OTHERWISE} If it says something else, give `--ignore COLUMN`."
            )
        for column, lacking in whole:
            is_relied_on = column is found[0] if found else tier == "person"
            if is_relied_on and len(rows := np.unique(column.rows[lacking & keep])):
                doubt(
                    f"The field {quote(column.name)} is missing from {counted(len(rows), 'row')}, such as row"
                    f" {rows[0]}, where something else may say who answered. Each such row counts as another"
                    " person, which narrows the intervals."
                )
        if not found:
            continue
        if tier == "session":
            account.notes.append(
                f"Each {quote(found[0].name)} counts as a person. If people came back in several sessions,"
                " the intervals are too narrow."
            )
        return found[0]
    return None


def _is_own_id(name: str) -> bool:
    """Whether a field names the object that holds it, as `author.name` and `user.user_id` do."""
    *_, holder, own = map(words, ["", *name.split(".")])
    return fits(f"{_ID}|{_NAME}", own) or fits(TIERS["person"], holder)


def _has_values(column: Column, where: Bools) -> bool:
    return any(column.cells[code].strip().casefold() not in MISSING for code in column.in_use(where))


def _group_alike(one: Column, other: Column, where: Bools) -> bool:
    """Such as a worker's id and their name."""
    pairs = one.codes[where].astype(np.int64) * len(other.cells) + other.codes[where]
    return len(np.unique(pairs)) == len(one.in_use(where)) == len(other.in_use(where))
