"""Time and memory of `hustings rank` by format and size, and beside another version's.

python -m benchmarks.files.speed [ANOTHER_VERSIONS_APP_FOLDER]

The versions take turns, and the best of three runs counts. Times are CPU seconds, with those of child
processes. This needs Linux.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.files.importing import comparisons

RUNS = 3
CASES = [
    ("csv", 10),
    *((form, 10**6) for form in ("csv", "jsonl", "parquet")),
    ("csv", 2 * 10**6),
]
WRITERS = {
    "csv": pl.DataFrame.write_csv,
    "jsonl": pl.DataFrame.write_ndjson,
    "parquet": pl.DataFrame.write_parquet,
}
# The command, with the time inside its reader noted. A first, tiny file loads whatever the reader needs.
PROGRAM = """
import io, os, sys
from hustings.cli import main
from hustings.formats.comparisons import reading

def timed(file, named, read=reading.read_comparisons, **options):
    read(io.BytesIO(b"winner,loser\\na,b"), named)
    start = sum(os.times()[:4])
    found = read(file, named, **options)
    print(sum(os.times()[:4]) - start, flush=True)
    return found

reading.read_comparisons = timed
try:
    main()
finally:
    print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def rank(app, path):
    """The seconds of the whole command and of its reading, and its peak megabytes. None if it fails."""
    start = sum(os.times()[2:4])
    done = subprocess.run(
        [sys.executable, "-Pc", PROGRAM, "rank", path],
        env=os.environ | {"PYTHONPATH": str(app)},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        return None
    lines = done.stdout.splitlines()
    return sum(os.times()[2:4]) - start, float(lines[0]), int(lines[-1]) / 1024


if __name__ == "__main__":
    apps = [Path(__file__).parents[2] / "app", *sys.argv[1:]]
    print(
        "| file | rows |"
        + " whole, s | reading, s | MB |" * len(apps)
        + "\n|---|---|"
        + "---|" * 3 * len(apps)
    )
    with tempfile.TemporaryDirectory() as folder:
        for form, rows in CASES:
            path = Path(folder) / f"votes.{form}"
            WRITERS[form](pl.read_csv(comparisons(max(rows, 20)))[:rows], path)
            runs = [[rank(app, path) for app in apps] for _ in range(RUNS)]
            cells = [
                "{:.2f} | {:.2f} | {:.0f}".format(*map(min, zip(*own, strict=True)))
                if all(own)
                else "- | - | -"
                for own in zip(*runs, strict=True)
            ]
            print(f"| {form} | {rows:,} | {' | '.join(cells)} |", flush=True)
