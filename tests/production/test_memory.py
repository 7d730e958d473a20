"""A study's texts stay in the database. `benchmarks.service.large_texts` measures that at full size."""

import gc
import tracemalloc

from tests.support.driving import Study, ok
from tests.support.servers import admin_client, serving

MEGABYTES = 12


def test_ballots_and_results_keep_only_the_texts_that_were_shown(tmp_path):
    contexts = [
        {"id": f"p{number}", "text": "Why?", "responses": {name: name * 10_000 for name in "abcd"}}
        for number in range(MEGABYTES * 25)
    ]
    with serving(f"sqlite:///{tmp_path}/h.db") as url, admin_client(url) as client:
        models, fields = [{"id": name} for name in "abcd"], {"team": ["x", "y"]}
        study = Study.create(client, candidates=models, contexts=contexts, annotator_fields=fields)
        tracemalloc.start()
        try:
            ok(study.answer(ok(study.take("ann", fields={"team": "x"})), [{"choice": "left"}]))
            study.get("/ranking", where="team:x")
            assert study.request("GET", "/ranking", key=study.viewer_key, where="team:y").status_code == 403
            gc.collect()
            kept, _ = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert kept < MEGABYTES * 10**6 / 4
