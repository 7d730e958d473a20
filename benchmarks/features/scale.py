"""100,000 candidates of 384 features in 25,000 contexts, against 100 candidates, on a real server (Linux).

    python -m benchmarks.features.scale [--database URL]

Loading runs from the first byte sent to the first ballot, and includes the client's own JSON encoding.
"""

import argparse
import time
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.processes import cpu_seconds, megabytes
from hustings.client import Client
from tests.support.servers import ADMIN_KEY, serving_apart

ANSWERS = [{"choice": "left"}] * 5


def load(client, count):
    rng = np.random.default_rng(0)
    contexts = ({"id": f"p{number}", "text": f"Prompt {number}. " * 10} for number in range(count // 4))
    candidates = (
        {
            "id": f"r{number}",
            "context": f"p{number // 4}",
            "text": f"Response {number}. " * 30,
            "features": rng.standard_normal(384).tolist(),
        }
        for number in range(count)
    )
    study = client.create_study(name="Scale", kind="features", candidates=candidates, contexts=contexts)
    client.take_ballot(study)
    return study


def vote(client, study):
    client.answer_ballot(study, client.take_ballot(study), ANSWERS)


def poll(client, study):
    vote(client, study)
    client.get_ranking(study, context="p0")


def milliseconds(process, repeats, work, *arguments):
    """The server's processor time for one repeat."""
    begun = cpu_seconds(process)
    for _ in range(repeats):
        work(*arguments)
    return (cpu_seconds(process) - begun) / repeats * 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", help="by default a new SQLite file")
    arguments = parser.parse_args()
    with (
        TemporaryDirectory() as scratch,
        serving_apart(arguments.database or f"sqlite:///{scratch}/db") as (url, process),
        Client(url, ADMIN_KEY) as client,
    ):
        small, begun, spent = load(client, 100), time.monotonic(), cpu_seconds(process)
        large = load(client, 100_000)
        spent = cpu_seconds(process) - spent
        print(
            f"loading: {time.monotonic() - begun:.1f} s, of which the server's processor took {spent:.1f} s"
        )

        for study in small, large:
            for _ in range(10):
                ballots = client.take_ballots(study, [{}] * 1000)
                client.answer_ballots(study, {ballot.id: ANSWERS for ballot in ballots})
            poll(client, study)
        for name, repeats, work in (
            ("a ballot, taken and answered", 500, vote),
            ("the same and a ranking", 20, poll),
        ):
            rounds = [
                [milliseconds(process, repeats, work, client, each) for each in (small, large)]
                for _ in range(3)
            ]
            few, many = np.mean(rounds, axis=0)
            print(f"{name}: {few:.2f} ms with 100, {many:.2f} ms with 100,000 ({many / few:.2f} times)")
        print(f"the server's peak memory: {megabytes(process) * 2**20 / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
