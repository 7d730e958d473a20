"""Who answered. Intervals rest on the number of people, so a wrong column makes them far too narrow."""

import re
from collections.abc import Mapping
from typing import cast

import numpy as np

from hustings.formats.lookalikes import caseless, lookalikes
from hustings.formats.tables.account import Account
from hustings.formats.tables.cells import MISSING, TableError, quote, quote_all
from hustings.formats.tables.column import PLAIN_ID, Column, Names
from hustings.formats.tables.merged import looks_merged, merged_doubt
from hustings.formats.tables.roles import Roles
from hustings.schemas.imports import Columns
from hustings.stats.arrays import Bools, Ints

PERSON = (
    "(annotator|worker|judge|rater|user|participant|respondent|observer|voter|reviewer|assessor|evaluator"
    "|labell?er|grader|contributor|coder|person|listener|turker|performer|panell?ist|taster|juror)"
)
_ID = "(id|ids|name|code|hash|key|number|no|nr|num|uuid|uid|email|idx|index|identifier|token)"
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
    "|who|by|pp[nt]?|vpn?|(full_|your_|nick)?name|initials|login|e_mail(_address)?|fingerprint",
    "session": f"session(_{_ID})?",
    "address": "((hashed|client|remote|user)_)?ip(_addr(ess)?)?(_hash)?",
}
"""The columns that may say who answered, most trusted first."""


def possible_columns(roles: Roles, named: Columns) -> dict[str, list[int]]:
    """The places to read, by tier."""
    if named.independent:
        return {}
    if named.annotator:
        return {"named": [roles.take_named(named.annotator, "annotator")]}
    tiers = ["person"] if named.automatic else TIERS  # a judge's intervals do not rest on who it is
    return {tier: list(roles.matches(TIERS[tier])) for tier in tiers}


def read_people(
    possible: dict[str, list[int]], columns: Mapping[int, Column], account: Account
) -> tuple[list[str], Ints]:
    """The annotators' ids, and each row's as its place among them, or -1."""
    keep = account.keep
    if (column := _choose(possible, columns, account)) is None:
        return [], np.full(len(keep), -1, np.int32)
    if looks_merged(column):
        if column.filled().sum() == len(column.cells) - 1:  # nobody is named twice
            raise TableError(f"{merged_doubt(column)} If each row is another person, give `--independent`.")
        account.warnings.append(merged_doubt(column))
    account.roles.taken[column.place] = "annotator"
    if keep.all() and all(map(re.compile(PLAIN_ID).fullmatch, column.cells)):
        ids, people = column.cells, cast(Ints, column.codes)
    else:
        names = Names()
        people = column.ids(lambda text: names.number(text) if text else -1, keep)
        ids = list(names.numbers)
    account.warnings += lookalikes("annotators", ids, shape=caseless)
    return ids, people


def _choose(possible: dict[str, list[int]], columns: Mapping[int, Column], account: Account) -> Column | None:
    keep = account.keep
    for tier, places in possible.items():
        found = [columns[at] for at in places if tier == "named" or _has_values(columns[at], keep)]
        if tier in ("perhaps", "address"):  # one that never repeats would change nothing
            found = [each for each in found if len(each.in_use(keep)) < keep.sum()]
        if not found:
            continue
        if tier in ("perhaps", "address") or not all(
            _group_alike(found[0], each, keep) for each in found[1:]
        ):
            raise TableError(
                f"{'The column' if len(found) == 1 else 'Any of'} {quote_all([each.name for each in found])}"
                " may say who answered, which decides how wide the intervals are. Name the column with"
                " `--annotator COLUMN`, or give `--independent` if every row is from a different person."
                " If it says something else, give `--ignore COLUMN`."
            )
        if tier == "session":
            account.notes.append(
                f"Each {quote(found[0].name)} counts as a person. If people came back in several sessions,"
                " the intervals are too narrow."
            )
        return found[0]
    return None


def _has_values(column: Column, where: Bools) -> bool:
    return any(column.cells[code].strip().casefold() not in MISSING for code in column.in_use(where))


def _group_alike(one: Column, other: Column, where: Bools) -> bool:
    """Such as a worker's id and their name."""
    pairs = one.codes[where].astype(np.int64) * len(other.cells) + other.codes[where]
    return len(np.unique(pairs)) == len(one.in_use(where)) == len(other.in_use(where))
