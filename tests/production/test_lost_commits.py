"""A connection can die during any commit, and the service then cannot know whether it took effect."""

import json
from collections import Counter
from contextlib import contextmanager
from functools import partial
from itertools import count

import pytest
from sqlalchemy import exc

from hustings.store.database import Database
from hustings.studies import imports
from tests.support.driving import Study, ok, options
from tests.support.exports import exported, restore

VOTES = "left,right,winner,annotator\n" + "".join(f"c0,new,left,rater-{each}\n" for each in range(5))


class Outage:
    """Fails one commit, after so many more have succeeded."""

    def __init__(self, monkeypatch, takes_effect):
        self.after, write = -1, Database.write

        @contextmanager
        def failing(database):
            self.after -= 1
            error = exc.OperationalError(None, None, ConnectionError()) if self.after == -1 else None
            with write(database) as connection:
                yield connection
                if error and not takes_effect:
                    raise error
            if error:
                raise error

        monkeypatch.setattr(Database, "write", failing)

    def at_each_commit(self, prepare):
        """Yields what `prepare` makes, with the outage one commit later each time, until it is never met."""
        for place in count():
            made, self.after = prepare(), place
            yield made
            if self.after >= 0:
                self.after = -1
                return


@pytest.fixture(params=[False, True], ids=["rolled_back", "committed"])
def outage(request, monkeypatch):
    return Outage(monkeypatch, request.param)


def retried(send):
    return send() if (response := send()).status_code == 503 else response


def test_callers_who_try_again_lose_and_double_nothing(api, new_study, outage, monkeypatch):
    monkeypatch.setattr(imports, "SLICE", 2)
    tries = 0
    for study in outage.at_each_commit(partial(new_study, candidates=options(4), questions_per_ballot=3)):
        tries += 1
        ballot = ok(retried(partial(study.take, "ann")))
        ok(retried(partial(study.answer, ballot, [{"choice": "left"}] * 3)))
        votes = partial(api.post, f"/studies/{study.id}/comparisons", content=VOTES)
        assert ok(retried(votes))["imported"] == 5
        assert retried(partial(study.request, "DELETE", "/annotators/rater-3")).status_code in (204, 404)
        copy = Study(api, ok(retried(partial(restore, api, exported(study)))))
        for each in study, copy:
            lines = Counter(json.loads(line)["type"] for line in exported(each).splitlines())
            assert [lines[name] for name in ("annotator", "ballot", "import", "comparison")] == [5, 1, 1, 4]
            assert (each.get()["annotators"], each.get()["answers"]) == (1, 3)
    assert tries > 12
