"""How soon a service under a 1 GB memory cap refuses small files that unpack past the limits.

python -m benchmarks.files.limits
"""

import tempfile
import time

from tests.support.driving import Study, refused
from tests.support.excesses import capped_study, peak_memory
from tests.support.oversized import OVERSIZED

if __name__ == "__main__":
    print("| file | KB | refused in, s | the service's peak so far, MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, capped_study(folder) as (other, process):
        study = Study.create(other.client)
        for name, (make, _) in OVERSIZED.items():
            content, start = make(), time.perf_counter()
            refused(
                study.client.post(f"/studies/{study.id}/comparisons", content=content), 422, "invalid_file"
            )
            seconds, megabytes = time.perf_counter() - start, peak_memory(process) / 10**6
            print(f"| {name} | {len(content) / 1000:,.0f} | {seconds:.1f} | {megabytes:.0f} |", flush=True)
