"""Time `hustings rank` from a file to its printed table, beside arena-rank and the released version.

python -m benchmarks.files.speed [--peer PYTHON_WITH_ARENA_RANK] [--released COMMIT] [--runs N] [WORD]

Each run is a new process, timed by the clock, so the machine should be idle. The tools take turns, and each
one's best run counts. All have compiled bytecode. Hustings clusters its intervals by annotator, and
arena-rank does not. A WORD chooses the files whose names hold it. This needs Linux, and a git checkout.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.worlds.scores import random_pairs

ROOT = Path(__file__).parents[2]
RELEASED = "69ccc72"
ROWS_PER_ANNOTATOR = 20
TOLERANCE = 0.01
"""By how much two tools' scores may differ, in log odds."""
FILES = {  # models, rows, and whether each row has a prompt of its own and two lengths
    "small.csv": (20, 5_000, False),
    "usual.csv": (100, 10**6, False),
    "usual.jsonl": (100, 10**6, False),
    "usual.parquet": (100, 10**6, False),
    "many-models.csv": (1_000, 10**6, False),
    "prompts-and-lengths.csv": (100, 10**6, True),
}
WRITERS = {".csv": "write_csv", ".jsonl": "write_ndjson", ".parquet": "write_parquet"}
WITH_ARENA_RANK = """
import sys
import numpy as np, pandas as pd
from arena_rank.models.bradley_terry import BradleyTerry
from arena_rank.utils.data_utils import PairDataset

path = sys.argv[1]
if path.endswith(".jsonl"):
    frame = pd.read_json(path, lines=True)
else:
    frame = pd.read_csv(path) if path.endswith(".csv") else pd.read_parquet(path)
dataset = PairDataset.from_pandas(frame)
result = BradleyTerry(len(dataset.competitors)).compute_ratings_and_cis(dataset)
table = pd.DataFrame({name: np.asarray(column) for name, column in result.items()})
print(table.sort_values("ratings", ascending=False).to_csv(index=False))
"""


def simulated_votes(models, rows, detailed):
    rng = np.random.default_rng([models, rows])
    strength, (left, right) = rng.normal(size=models), random_pairs(rng, models, rows)
    winner = np.where(rng.logistic(strength[left] - strength[right]) > 0, 0, 1)
    winner[rng.random(rows) < 0.1] = 2
    votes = pl.DataFrame(
        {
            "model_a": "model-" + pl.Series(left).cast(str),
            "model_b": "model-" + pl.Series(right).cast(str),
            "winner": pl.Series(["model_a", "model_b", "tie"])[winner],
            "judge": "arena_user_" + pl.Series(rng.integers(rows // ROWS_PER_ANNOTATOR, size=rows)).cast(str),
        }
    )
    if not detailed:
        return votes
    prompts, (length_a, length_b) = rng.integers(2**62, size=rows), rng.integers(2_000, size=(2, rows))
    return votes.with_columns(question_id=pl.Series(prompts).cast(str), tokens_a=length_a, tokens_b=length_b)


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    printed: str


def run(command, **environment):
    """None if the program fails, as one does that cannot read the format."""
    start, cpu = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        print(f"Failed on {command[-1]}: {done.stderr.strip().splitlines()[-1][:200]}", file=sys.stderr)
        return None
    return Run(time.perf_counter() - start, sum(os.times()[2:4]) - cpu, done.stdout)


class Hustings:
    def __init__(self, app):
        self.app = str(app)

    def run(self, *arguments, **environment):
        return run([sys.executable, "-Pm", "hustings", *arguments], PYTHONPATH=self.app, **environment)

    def rank(self, path, *options):
        return self.run("rank", *options, path)

    def scores(self, path, _printed):
        board = json.loads(self.rank(path, "--json").printed)
        assert board["annotators"] * ROWS_PER_ANNOTATOR <= board["answers"], "annotators are not clustered"
        return {each["id"]: each["estimate"] for each in board["candidates"]}


def both_versions(folder, released):
    """This one and the commit's. From here on, programs keep their compiled bytecode in the folder."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.setdefault("PYTHONPYCACHEPREFIX", str(folder / "bytecode"))
    archive = subprocess.check_output(["git", "archive", released, "app"], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return {"Hustings": Hustings(ROOT / "app"), "released": Hustings(folder / "app")}


class ArenaRank:
    def __init__(self, python):
        self.python = python

    def rank(self, path):
        return run([self.python, "-c", WITH_ARENA_RANK, path])

    def scores(self, _path, printed):
        table = pl.read_csv(printed.strip().encode())
        return dict(zip(table["competitors"], table["ratings"] * np.log(10) / 400, strict=True))


def largest_difference(ours, theirs):
    assert ours.keys() == theirs.keys()
    gaps = np.array([ours[name] - theirs[name] for name in ours])
    return np.abs(gaps - gaps.mean()).max()


def compare(path, tools, runs):
    """A row of the table for each tool that reads the file. The first tool is this version."""
    turns = [[tool.rank(path) for tool in tools.values()] for _ in range(runs)]
    best = {name: min(own) for name, own in zip(tools, zip(*turns, strict=True), strict=True) if all(own)}
    scores = {name: tools[name].scores(path, own.printed) for name, own in best.items()}
    for name, own in best.items():
        difference = largest_difference(scores["Hustings"], scores[name])
        ratio = own.seconds / best["Hustings"].seconds
        yield f"| {name} | {own.seconds:.2f} | {ratio:.1f} | {own.cpu_seconds:.2f} | {difference:.0e} |"
        assert difference < TOLERANCE, f"{name} gives other scores"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("word", nargs="?", default="")
    parser.add_argument("--peer", help="a Python that has arena-rank, pandas and pyarrow")
    parser.add_argument("--released", default=RELEASED)
    parser.add_argument("--runs", type=int, default=2)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tools = both_versions(folder, asked.released)
        if asked.peer:
            tools["pandas and arena-rank"] = ArenaRank(asked.peer)
        simulated_votes(*FILES["small.csv"]).write_csv(first := folder / "first.csv")
        for tool in tools.values():
            assert tool.rank(first)  # which compiles its bytecode
        print("| file | models | rows | tool | seconds | ratio | CPU seconds | largest difference in score |")
        print("|---" * 8 + "|")
        for file, (models, rows, detailed) in FILES.items():
            if asked.word in file:
                path = folder / file
                getattr(simulated_votes(models, rows, detailed), WRITERS[path.suffix])(path)
                for cells in compare(path, tools, asked.runs):
                    print(f"| {file} | {models:,} | {rows:,} {cells}", flush=True)


if __name__ == "__main__":
    main()
