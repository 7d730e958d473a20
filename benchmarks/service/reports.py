"""What headlines and files cost, as multiples of the CPU time of a ranking that is made afresh.

python -m benchmarks.service.reports
"""

import time
from itertools import count
from tempfile import TemporaryDirectory
from unittest.mock import patch

from hustings.results import reports
from tests.support.driving import Study, options
from tests.support.servers import admin_client, serving

_FRESH = count()


def seconds(study, path, repeats, **query):
    """Each request has a confidence of its own, so none is answered from the cache."""
    begun = time.process_time()
    for _ in range(repeats):
        study.request("GET", path, confidence=0.95 + 1e-7 * next(_FRESH), **query).raise_for_status()
    return (time.process_time() - begun) / repeats


def play(study, start, end):
    people = {f"p{number}": lambda question: {"choice": "left"} for number in range(start, end)}
    study.play(people)
    seconds(study, "/ranking", 1)


def headline_share(study):
    """The best of several turns each, since the machine may be busy."""
    both, bare = [], []
    for _ in range(5):
        both.append(seconds(study, "/ranking", 20))
        with patch.object(reports, "present", lambda *_: _Silent), patch.object(reports, "about"):
            bare.append(seconds(study, "/ranking", 20))
    return min(both) / min(bare)


class _Silent:
    headline = staticmethod(lambda: None)


def main():
    with TemporaryDirectory() as folder, serving(f"sqlite:///{folder}/a.db") as url, admin_client(url) as api:
        study = Study.create(api, candidates=options(30), max_annotators=10**6)
        for start, end in (0, 100), (100, 10_000):
            play(study, start, end)
            print(f"30 options, {end:,} people: {headline_share(study):.2f} times with the headline")
        study = Study.create(api, candidates=options(5_000))
        play(study, 0, 1_000)
        plain = seconds(study, "/ranking", 3, limit=5_000)
        for format in "csv", "xlsx", "svg":
            ratio = seconds(study, "/ranking", 2, format=format) / plain
            print(f"5,000 options, {format}: {ratio:.1f} times the JSON")
        print(f"(the JSON took {plain:.2f} s)")


if __name__ == "__main__":
    main()
