"""What the parts of `features` work with: a service, its interfaces, and made-up inputs of one size."""

import csv
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import httpx
import numpy as np

from benchmarks.speed.meter import Meter
from hustings.client import Client
from hustings.simulate.playing import play
from hustings.simulate.studies import populate
from tests.support.driving import Study, ok

FIELDS = {"side": ["east", "west"], "age": ["young", "middle", "old"]}
TARGETS = {"side": {"east": 0.4, "west": 0.6}, "age": {"young": 0.3, "middle": 0.3, "old": 0.4}}


@dataclass
class Bench:
    meter: Meter
    http: httpx.Client
    client: Client
    folder: Path
    size: int  # as a multiple of the usual

    @cached_property
    def rng(self):
        return np.random.default_rng(self.size)

    @property
    def annotators(self):
        return 1_000 * self.size

    def text(self, words):
        return " ".join(f"word{each}" for each in self.rng.integers(5_000, size=words))

    def candidates(self, usual=30, prefix="c", dimension=0):
        """With vectors if they have a `dimension`."""
        made = [
            {"id": f"{prefix}{number}", "text": f"Option {number} {self.text(4)}"}
            for number in range(usual * self.size)
        ]
        return (
            [each | {"features": self.rng.normal(size=dimension).tolist()} for each in made]
            if dimension
            else made
        )

    def create(self, **settings):
        return Study.create(self.http, **{"annotator_fields": FIELDS} | settings)

    def simulate(self, study, annotators=None):
        """Simulated annotators from a few camps take and answer ballots, in batches."""
        found, candidates = (
            self.client.get_study(study.id),
            self.client.list_candidates(study.id, features=True),
        )
        contexts = [each.id for each in self.client.list_contexts(study.id)]
        population = populate(found, list(candidates), contexts, "camps", 0.3, self.size)
        play(self.client, found, population, annotators or self.annotators, self.size)

    def answered(self, **settings):
        """A list study with its annotators' answers."""
        study = self.create(**{"candidates": self.candidates()} | settings)
        self.simulate(study)
        return study

    def download(self, study, path, name="reply", **query):
        """Into the file of that name, so that the reply takes no memory here."""
        with (
            self.http.stream("GET", f"/studies/{study.id}{path}", params=query) as response,
            (self.folder / name).open("wb") as file,
        ):
            assert response.is_success, response.read()
            file.writelines(response.iter_bytes())
        return self.folder / name

    def gets(self, study, table):
        """An action for each row of a table, from a feature's name to its path and query."""
        for name, path in table.items():
            url = httpx.URL(path)
            yield (
                name,
                partial(
                    self.download, study, url.path, **{each: url.params.get_list(each) for each in url.params}
                ),
            )

    def upload(self, path, file, **query):
        with file.open("rb") as content:
            return ok(self.http.post(path, content=content, params=query))

    def table(self, name, columns):
        """A CSV file, from its columns by name."""
        with (self.folder / name).open("w", newline="") as file:
            csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
        return self.folder / name

    def arena(self):
        """Files of simulated people's votes between models, and of a simulated judge's on the same pairs."""
        rng, rows, models = self.rng, 20_000 * self.size, 30 * self.size
        left = rng.integers(models, size=rows)
        right, strength = (left + rng.integers(1, models, size=rows)) % models, rng.normal(size=models)
        lengths, prompts = rng.integers(50, 2_000, size=(2, rows)), rng.integers(rows // 10, size=rows)
        margin = strength[left] - strength[right] + 0.3 * np.log(lengths[0] / lengths[1])
        shared = {
            "model_a": [f"model-{each}" for each in left],
            "model_b": [f"model-{each}" for each in right],
            "prompt_id": [f"prompt-{each}" for each in prompts],
            "tags": [f"topic-{each % 5}" for each in prompts],
            "left_length": lengths[0],
            "right_length": lengths[1],
        }

        def winners():
            return {"winner": np.where(margin > rng.logistic(size=rows), "model_a", "model_b")}

        workers = {"worker": [f"simulated-{each}" for each in rng.integers(2 * self.annotators, size=rows)]}
        return self.table("people.csv", shared | winners() | workers), self.table(
            "judge.csv", shared | winners()
        )
