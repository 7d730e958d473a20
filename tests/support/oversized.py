"""Small files that stand for more than the limits allow, each with what its refusal says."""

import io
import struct

import polars as pl

from tests.support.files import workbook_of

_HEADER = b'<row><c t="inlineStr"><is><t>winner</t></is></c><c t="inlineStr"><is><t>loser</t></is></c></row>'


def _parquet(rows, winner, loser, **more):
    pl.LazyFrame().select(row=pl.int_range(rows)).select(
        winner=winner, loser=pl.when(pl.col("row") >= 0).then(loser), **more
    ).sink_parquet(file := io.BytesIO())
    return file.getvalue()


def _large_sheet():
    """Its archive says that the sheet has 3 GB, which spares the test from making those."""
    content = bytearray(workbook_of({"A": [_HEADER]}))
    struct.pack_into("<I", content, content.rindex(b"PK\x01\x02") + 24, 3 * 2**30)
    return bytes(content)


OVERSIZED = {
    "workbook: a sheet of 3 GB": (_large_sheet, "more than 1,073,741,824 bytes"),
    "workbook: a cell in the far corner": (
        lambda: workbook_of({"A": [_HEADER, b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>']}),
        "768 MB of memory",
    ),
    "workbook: one long text in every cell": (
        lambda: workbook_of({"A": [_HEADER, b'<row><c t="s"><v>0</v></c></row>' * 20_000]}, "x" * 10**6),
        "768 MB of memory",
    ),
    "Parquet: 6 million rows": (
        lambda: _parquet(6 * 10**6, pl.lit(1), pl.lit(2)),
        "more than 5,000,000 rows",
    ),
    "Parquet: one long text in every row": (
        lambda: _parquet(20_000, pl.lit("P"), pl.lit("x" * 10**5).cast(pl.Categorical)),
        "768 MB of memory",
    ),
    "Parquet: another name in every row": (
        lambda: _parquet(2 * 10**6, pl.col("row"), pl.lit("Q")),
        "more than 250,000 candidates",
    ),
    "Parquet: another annotator in every row": (
        lambda: _parquet(4 * 10**6, pl.lit("P"), pl.lit("Q"), worker=pl.col("row")),
        "take more than 256 MB",
    ),
    "CSV: a count of a billion": (lambda: b"winner,loser,count\nP,Q,1000000000", "the limit is 5,000,000"),
    "CSV: a line without an end": (
        lambda: b"winner,loser\n" + b"x" * 2**25,
        "more than 16,777,216 characters",
    ),
    "PrefLib: a million long orders": (
        lambda: b"# DATA TYPE: soc\n1000000: " + b",".join(b"%d" % each for each in range(100)),
        "the limit is 5,000,000",
    ),
}
