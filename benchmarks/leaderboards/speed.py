"""From a million rows of names to Bradley-Terry scores with intervals, beside arena-rank and Evalica.

pip install arena-rank evalica
python -m benchmarks.leaderboards.speed

Each tool starts from the rows in memory, in the form that it prefers, and is timed in CPU seconds. The fit
alone begins once the tool has numbered the names and counted wins. The best of three runs counts, so
arena-rank's first compilation does not. Neither peer clusters its errors by annotator.
"""

import time

import evalica
import numpy as np
import pandas as pd
import polars as pl
from arena_rank.models.bradley_terry import BradleyTerry
from arena_rank.utils.data_utils import PairDataset
from threadpoolctl import threadpool_limits

from benchmarks.worlds.scores import random_pairs
from hustings.formats.comparisons.reading import interpret
from hustings.formats.tables import Table
from hustings.schemas.imports import Columns
from hustings.stats.bounds import Guarantee
from hustings.stats.leaderboard.scores import fit_leaderboard
from hustings.stats.leaderboard.tally import Tallies

ROWS, ANNOTATORS = 1_000_000, 50_000
RESAMPLES = 20
"""A fiftieth of Evalica's default, which would take that much longer."""


def simulate(size, rng):
    names, scores = np.array([f"model-{n:04}" for n in range(size)], object), rng.normal(size=size)
    left, right = random_pairs(rng, size, ROWS)
    winner = np.where(rng.logistic(scores[left] - scores[right]) > 0, 0, 1)
    winner[rng.random(ROWS) < 0.1] = 2
    people = np.array([f"person-{n}" for n in range(ANNOTATORS)], object)
    return {
        "left": names[left].tolist(),
        "right": names[right].tolist(),
        "winner": np.array(["model_a", "model_b", "tie"], object)[winner].tolist(),
        "annotator": people[rng.integers(ANNOTATORS, size=ROWS)].tolist(),
    }


def with_hustings(frame):
    """Each tool prepares its rows, and gives back the fit that is still to be done."""
    table = Table("parquet", tuple(frame.columns), lambda places: [(np.arange(ROWS) + 1, frame[:, places])])
    found = interpret(table, Columns())
    tally = Tallies.of(found.records).choices

    def fit():
        scores = fit_leaderboard(tally, len(found.candidates), "bradley_terry")
        return pd.Series(scores.intervals(Guarantee("anytime", 0.05)).estimate, found.candidates)

    return fit


def with_arena_rank(frame):
    dataset = PairDataset.from_pandas(frame)

    def fit():
        result = BradleyTerry(len(dataset.competitors)).compute_ratings_and_cis(dataset)
        np.asarray(result["rating_upper"])  # JAX works lazily
        return pd.Series(np.asarray(result["ratings"]) * np.log(10) / 400, result["competitors"])

    return fit


def with_evalica(*rows):
    options = {"n_resamples": RESAMPLES, "bootstrap_method": "percentile", "random_state": 0}
    return lambda: np.log(evalica.bootstrap(evalica.bradley_terry, *rows, **options).result.scores)


def timed(runs, tool, *rows):
    """The seconds of the whole and of the fit alone, and the scores."""
    seconds = []
    for _ in range(runs):
        start, fit, prepared = time.process_time(), tool(*rows), time.process_time()
        scores = fit()
        seconds.append(time.process_time() - np.array([start, prepared]))
    return np.min(seconds, axis=0), scores - scores.mean()


if __name__ == "__main__":
    threadpool_limits(1)
    outcomes = {"model_a": evalica.Winner.X, "model_b": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    print(
        "| candidates | tool | from names, s | ratio | fit alone, s | ratio | largest difference in score |"
    )
    print("|---" * 7 + "|")
    for size in (100, 1000):
        rows = simulate(size, np.random.default_rng(size))
        plain = {role: rows[role] for role in ("left", "right", "winner")}
        frame = pd.DataFrame({"model_a": rows["left"], "model_b": rows["right"], "winner": rows["winner"]})
        winners = [outcomes[word] for word in rows["winner"]]
        results = {
            "Hustings": timed(3, with_hustings, pl.DataFrame(plain)),
            f"Hustings, clustering {ANNOTATORS:,} annotators": timed(3, with_hustings, pl.DataFrame(rows)),
            "arena-rank": timed(3, with_arena_rank, frame),
            f"Evalica, {RESAMPLES} resamples": timed(1, with_evalica, rows["left"], rows["right"], winners),
        }
        our_seconds, our_scores = results["Hustings"]
        for tool, (seconds, scores) in results.items():
            times = " | ".join(
                f"{own:.3g} | {own / ours:.1f}" for own, ours in zip(seconds, our_seconds, strict=True)
            )
            print(f"| {size:,} | {tool} | {times} | {(scores - our_scores).abs().max():.0e} |", flush=True)
