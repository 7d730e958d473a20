"""No generated request gets a 5xx or a reply that breaks the schema.

The long run: `benchmarks.service.contract`.
"""

from tests.support.fuzzing import fuzz
from tests.support.servers import admin_client, serving


def test_generated_requests_get_documented_replies(new_database):
    with serving(new_database()) as url, admin_client(url) as client:
        statuses, failures = fuzz(url, client, seed=0, examples=4)
    assert not failures, "\n\n".join(failures.values())
    assert min(statuses[200], statuses[422]) > 20
