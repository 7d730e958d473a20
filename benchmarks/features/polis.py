"""Features studies of a real consultation, through the service: with random features and with embeddings.

    python -m benchmarks.features.polis FOLDER [FOLDER ...]

A folder holds `items.csv` (id, text) and `utilities.csv` (a row for each person, a column for each item).
Simulated annotators answer as people drawn from it would, so the true net win rates are known exactly.
"""

import argparse
import csv
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.worlds.truth import win_rates
from hustings.runtime.embedding import DEFAULT_MODELS
from tests.support.driving import Study, by_scores
from tests.support.servers import admin_client, serving


def report(study, ids, utilities, rng, annotators):
    people = [by_scores(dict(zip(ids, row, strict=True))) for row in utilities.tolist()]
    study.play(
        {str(number): people[row] for number, row in enumerate(rng.integers(len(people), size=annotators))}
    )
    rates, columns = win_rates(utilities), ""
    for objective, aversion in ("welfare", 0), ("risk_adjusted", 1):
        truth = dict(zip(ids, rates.mean(axis=0) - aversion * rates.std(axis=0), strict=True))
        result = study.get("/ranking", objective=objective)
        covered = np.mean([row["lower"] <= truth[row["id"]] <= row["upper"] for row in result["candidates"]])
        width = np.mean([row["upper"] - row["lower"] for row in result["candidates"]])
        columns += f"{covered:10.0%}{width:7.2f}{max(truth.values()) - truth[result['winner']['id']]:8.3f}"
    return f"{result['fit']['explained']:9.0%}{columns}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--annotators", type=int, default=6000)
    parser.add_argument("--random", type=int, default=5, help="how many studies get random features")
    arguments, rng = parser.parse_args(), np.random.default_rng(0)
    with (
        TemporaryDirectory() as scratch,
        serving(f"sqlite:///{scratch}/db") as url,
        admin_client(url) as client,
    ):
        for folder in arguments.folders:
            with (folder / "items.csv").open(encoding="utf-8", newline="") as file:
                texts = {row["id"]: row["text"] for row in csv.DictReader(file)}
            ids, *rows = csv.reader((folder / "utilities.csv").read_text().splitlines())
            print(f"{folder.name:33}{'welfare':^25}{'risk-adjusted':^25}")
            print(f"{'':24}explained" + "   covered  width  regret" * 2)
            for dimension in [None] * arguments.random + [8, 16, 32]:
                if dimension:
                    settings = {"embedding": DEFAULT_MODELS[0], "dimension": dimension}
                    candidates = [{"id": each, "text": texts[each]} for each in ids]
                else:
                    settings = {}
                    candidates = [{"id": each, "features": rng.standard_normal(4).tolist()} for each in ids]
                study = Study.create(client, kind="features", candidates=candidates, **settings)
                name = f"embedding, {dimension} components" if dimension else "4 random features"
                print(
                    f"{name:24}{report(study, ids, np.array(rows, float), rng, arguments.annotators)}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
