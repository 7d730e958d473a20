"""PrefLib's files of orders (preflib.org/format), as a table with the columns `count` and `order`."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import IO

import numpy as np
import polars as pl

from hustings.formats.tables.cells import TableError, quote
from hustings.formats.tables.table import Batch, Table
from hustings.formats.tables.text import BLOCK, as_text, lines
from hustings.schemas import limits

_ORDERS = "soc", "soi", "toc", "toi", "cat"
_TIER = r"(?:\d++|\{(?:\d++(?:,\d++)*+)?\})"
_LINE = re.compile(rf"(\d{{1,15}}):({_TIER}(?:,{_TIER})*+)?")


def read_preflib(file: IO[bytes]) -> Table:
    facts: dict[str, str] = {}
    with as_text(file) as text:
        for line in filter(None, map(str.strip, lines(text))):
            if not line.startswith("#") or len(facts) > limits.CANDIDATES:
                break
            name, _, value = line[1:].partition(":")
            facts[" ".join(name.split())] = value.strip()[: limits.ID_LENGTH - 10]
    if (kind := facts.get("DATA TYPE") or "soc") not in _ORDERS:
        raise TableError(f"PrefLib's type {quote(kind)} holds no orders. These do: {', '.join(_ORDERS)}.")
    given = {key.split()[-1]: name for key, name in facts.items() if key.startswith("ALTERNATIVE NAME ")}
    uses = Counter(given.values())
    names = {key: name if name and uses[name] == 1 else f"{name} ({key})" for key, name in given.items()}

    def orders() -> Iterator[tuple[int, str, str]]:
        voters = 0
        with as_text(file) as text:
            for row, line in enumerate(lines(text), 1):
                if (line := "".join(line.split())) and not line.startswith("#"):
                    count, order = _order(row, line, names)
                    voters += int(count)
                    yield row, count, order
        if (stated := facts.get("NUMBER VOTERS", "")).isdecimal() and int(stated) != voters:
            raise TableError(f"The file says that it has {stated} voters, but its orders have {voters:,}.")

    def batches(places: Sequence[int]) -> Iterator[Batch]:
        remaining = orders()
        while some := _some(remaining):
            rows, *columns = zip(*some, strict=True)
            yield np.array(rows), pl.DataFrame([list(columns[place]) for place in places], orient="col")

    return Table("preflib", ("count", "order"), batches)


def _some(orders: Iterator[tuple[int, str, str]]) -> list[tuple[int, str, str]]:
    some, size = [], 0
    while size < BLOCK and (order := next(orders, None)):
        some.append(order)
        size += 100 + len(order[2])
    return some


def _order(row: int, line: str, names: dict[str, str]) -> tuple[str, str]:
    """Its count, and as JSON its tiers of names."""
    if not (match := _LINE.fullmatch(line)) or line.count(",") > limits.LIST_CANDIDATES:
        raise TableError(f"Row {row}: {quote(line)} is not a count and an order, such as '3: 1,{{2,4}},3'.")
    tiers = [re.findall(r"\d+", tier) for tier in re.findall(_TIER, match[2] or "")]
    try:
        return match[1], json.dumps([[names[key] if names else key for key in tier] for tier in tiers])
    except KeyError as error:
        raise TableError(f"Row {row}: the file names no alternative {quote(error.args[0])}.") from None
