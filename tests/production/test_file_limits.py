"""Files that unpack to far more, sent to a service with 1 GB. `benchmarks.files.limits` times them."""

import sys

import pytest

from tests.support.driving import Study, ok, refused
from tests.support.excesses import MEMORY, capped_study, peak_memory
from tests.support.oversized import OVERSIZED


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("capping another process's memory needs Linux")
    with capped_study(tmp_path_factory.mktemp("files")) as (study, process):
        yield Study.create(study.client), process


@pytest.mark.parametrize("name", OVERSIZED)
def test_it_is_refused_with_the_limit_named_and_the_service_goes_on(capped, name):
    (study, process), (make, cause) = capped, OVERSIZED[name]
    path = f"/studies/{study.id}/comparisons"
    assert cause in refused(study.client.post(path, content=make()), 422, "invalid_file")
    assert peak_memory(process) < 0.75 * MEMORY
    assert ok(study.client.post(path, content="winner,loser\nc0,c1", params={"again": True}))["imported"] == 1
