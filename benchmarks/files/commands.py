"""Time the commands that talk to a service, which is mostly their start, beside the released version's.

python -m benchmarks.files.commands

Each run is a new process, timed by the clock. The versions take turns, and each one's best run counts.
"""

import tempfile
from pathlib import Path

from benchmarks.files.speed import RELEASED, both_versions
from tests.support.servers import ADMIN_KEY, serving

RUNS = 7
OPTIONS, ANNOTATORS = 20, 200

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, serving(f"sqlite:///{folder}/h.db") as url:
        ours, released = both_versions(Path(folder), RELEASED).values()
        service = {"HUSTINGS_URL": url, "HUSTINGS_KEY": ADMIN_KEY}
        (options := Path(folder, "options.txt")).write_text("".join(f"option {n}\n" for n in range(OPTIONS)))
        study = ours.run("create", options, "--id", **service).printed.strip()
        assert ours.run("simulate", study, "--annotators", str(ANNOTATORS), **service)
        print("| command | seconds | released, seconds | ratio |\n|---|---|---|---|")
        for command in ["--help"], ["studies"], ["results", study]:
            turns = [[one.run(*command, **service).seconds for one in (ours, released)] for _ in range(RUNS)]
            now, before = map(min, zip(*turns, strict=True))
            print(f"| {command[0]} | {now:.2f} | {before:.2f} | {before / now:.1f} |", flush=True)
