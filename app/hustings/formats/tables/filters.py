"""Leaving rows out: those that the user does not want, and those that the file itself marks as void."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hustings.formats.tables.account import Account
from hustings.formats.tables.cells import MISSING, TRUTH, TableError, column_key, quote, quote_all
from hustings.formats.tables.column import Column
from hustings.formats.tables.merged import looks_merged, merged_doubt
from hustings.formats.tables.roles import Roles, fits
from hustings.stats.arrays import Bools


class Flag(NamedTuple):
    """A column that voids the rows in which it is `voids`: true, false, or one of some words."""

    pattern: str
    voids: bool | frozenset[str]
    reason: str


_VOID = frozenset(
    [
        "rejected",
        "reject",
        "returned",
        "timed_out",
        "expired",
        "skipped",
        "spam",
        "invalid",
        "excluded",
        "cancelled",
        "canceled",
        "deleted",
        "removed",
        "withdrawn",
        "inactive",
        "archived",
        "disqualified",
        "screened_out",
        "declined",
        "denied",
        "void",
        "not_approved",
        "survey_preview",
    ]
)
_FAILED = frozenset(["fail", "failed", "incorrect", "wrong"])
_CHECK = "(attention|quality)(_checks?)?"
FLAGS = (
    Flag("(is_)?valid", False, "marked invalid"),
    Flag("(is_)?invalid", True, "marked invalid"),
    Flag("(is_)?(excluded?|deleted|discarded|removed|withdrawn|spam)", True, "marked as excluded"),
    Flag("(is_)?included?", False, "marked as excluded"),
    Flag("(is_)?(approved|accepted)", False, "not approved"),
    Flag("(is_|was_)?(rejected|tainted|cancell?ed)", True, "rejected"),
    Flag(
        "((assignment|submission|review|approval|moderation|work|task|hit)_)?status",
        _VOID,
        "rejected or withdrawn",
    ),
)
ANSWER_FLAGS = (
    *FLAGS,
    Flag("(is_)?(anony|blind(ed)?)", False, "cast with the names showing"),
    Flag("is_(gold|catch|attention_check)|(is_)?(golden|practice|catch_trial)", True, "a test question"),
    Flag("is_bot", True, "marked as excluded"),
    Flag(f"attention_checks?|{_CHECK}_(result|status)", _FAILED, "failed a check"),
    Flag(f"passed_{_CHECK}|{_CHECK}_pass(ed)?", False, "failed a check"),
    Flag(f"failed_{_CHECK}|{_CHECK}_fail(ed)?", True, "failed a check"),
    Flag("(is_|was_)?skip(ped)?|(can_?t|cannot)_decide", True, "answered with skip"),
    Flag("reject|rejection_time", frozenset(), "rejected"),  # Mechanical Turk's: an x, the reason or when
)
OPTION_FLAGS = (
    *FLAGS,
    Flag("(is_)?(active|enabled|eligible)", False, "not active"),
    Flag("(is_)?(inactive|disabled|archived|retired|hidden)", True, "not active"),
    Flag("moderated", frozenset(["_1"]), "rejected"),  # Polis writes -1
)


class Filters:
    """Made from the header. Then read the columns at its `places`, and `apply` it."""

    def __init__(self, roles: Roles, where: Sequence[str], flags: Sequence[Flag]) -> None:
        self._conditions: dict[tuple[int, bool], list[str]] = {}
        for condition in where:
            place, is_wanted, value = _parse(roles, condition)
            self._conditions.setdefault((place, is_wanted), []).append(value)
            roles.choosing[place] = "filter"
        # A status that was named as the column of ties may void other rows all the same.
        ties = [place for place, role in roles.taken.items() if role == "tie"]
        self._flags: dict[int, Flag] = {}
        for flag in flags:
            worded = [at for at in ties if flag.voids is _VOID and fits(flag.pattern, roles.words[at])]
            for place in [*roles.matches(flag.pattern), *worded]:
                if place not in roles.choosing:  # a condition on a flag overrules the flag
                    roles.taken.setdefault(place, "status")
                    self._flags[place] = flag
        self.places = [*(place for place, _ in self._conditions), *self._flags]

    def apply(self, columns: Mapping[int, Column], account: Account, skip_blank: bool = False) -> None:
        everywhere = account.keep
        for (place, is_wanted), values in self._conditions.items():
            column = columns[place]
            for value in values:
                if is_wanted and not _holds(column, [value]).any():
                    has = quote_all(column.values(everywhere), 10)
                    raise TableError(f"No row has {quote(value)} in {quote(column.name)}, which holds {has}.")
            account.warnings += [merged_doubt(column)] * looks_merged(column)
            reason = f"{quote(column.name)} is {'not ' * is_wanted}{' or '.join(map(quote, values))}"
            account.leave_out(_holds(column, values) != is_wanted, reason)
        for place, flag in self._flags.items():
            if skip_blank and flag.voids is False and not (blank := columns[place].among(MISSING)).all():
                account.leave_out(blank, f"nothing in {quote(columns[place].name)}")
            account.leave_out(_voided(columns[place], flag, account.keep), flag.reason)


def _parse(roles: Roles, condition: str) -> tuple[int, bool, str]:
    """A column's own name may hold the signs too."""
    signs = list(re.finditer("!=|==?|:", condition))
    if not signs:
        raise TableError(f"Write the condition {quote(condition)} as `--where COLUMN=VALUE`.")
    sign = next((each for each in signs if roles.places_of(condition[: each.start()])), signs[0])
    return roles.place_of(condition[: sign.start()], "filter on"), sign[0] != "!=", condition[sign.end() :]


def _holds(column: Column, values: Sequence[str]) -> Bools:
    def plain(text: str) -> str:
        word = " ".join(column.table.text(text).casefold().split()).removesuffix(".0")
        return str(int(TRUTH[word])) if len(word) > 1 and word in TRUTH else word

    wanted = set(map(plain, values))
    return column.test(lambda cell: plain(cell) in wanted)


def _voided(column: Column, flag: Flag, where: Bools) -> Bools:
    advice = ". Say which rows to keep with `--where COLUMN=VALUE`, or give `--ignore COLUMN`"
    if flag.voids is _FAILED:
        cause = "does not tell whether a check was passed, or the row is one"
        column.refuse(where & column.among(TRUTH), cause + advice)
    if isinstance(flag.voids, frozenset):
        if flag.voids:
            return column.among(flag.voids)
        return column.test(lambda cell: column_key(cell) not in MISSING and TRUTH.get(column_key(cell), True))
    if column.among(MISSING).all():
        return ~where
    # A blank is no mark against a row. Among marks in favour it might be, so there it is refused.
    return column.truths(where, False, advice) if flag.voids else ~column.truths(where, None, advice)
