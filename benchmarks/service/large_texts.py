"""Memory and the cost of a ballot, with eight model comparisons of 50 MB and six subgroups polled in each.

python -m benchmarks.service.large_texts
"""

from itertools import count, cycle
from tempfile import TemporaryDirectory

from benchmarks.processes import megabytes
from benchmarks.speed.rig import seconds, service
from tests.support.driving import Study, ok

STUDIES, GROUPS, MODELS = 8, list("uvwxyz"), list("abcde")
PROMPTS, LENGTH = 5_000, 2_000
LEFT = {"choice": "left"}


def comparison(client):
    study = Study.create(
        client, candidates=[{"id": each} for each in MODELS], annotator_fields={"team": GROUPS}
    )
    for start in range(0, PROMPTS, 2_500):
        contexts = [
            {
                "id": f"p{each}",
                "text": f"Prompt {each}",
                "responses": {name: name * LENGTH for name in MODELS},
            }
            for each in range(start, start + 2_500)
        ]
        ok(study.request("POST", "/candidates", {"contexts": contexts}))
    for team in GROUPS:
        study.play({f"simulated-{team}{each}": lambda _: LEFT for each in range(20)}, {"team": team})
    return study


def ballot_seconds(studies, names):
    """The median for taking and answering one, going round the studies while their dashboards poll."""
    turns, current = cycle(studies), []

    def poll():
        current[:] = [study := next(turns)]
        for team in GROUPS:
            study.get("/ranking", key=study.viewer_key, where=f"team:{team}")

    def answer():
        [study], number = current, next(names)
        ballot = ok(
            study.take(f"simulated-{number}", study.annotator_key, fields={"team": GROUPS[number % 6]})
        )
        ok(study.answer(ballot, [LEFT] * 5, study.annotator_key))

    return seconds(answer, 400, poll)


def main():
    with TemporaryDirectory() as folder, service(f"sqlite:///{folder}/h.db") as (_, process, client):
        studies, names = [comparison(client)], count()
        alone = ballot_seconds(studies, names)
        studies += [comparison(client) for _ in range(STUDIES - 1)]
        among = ballot_seconds(studies, names)
        print(
            f"A ballot alone: {1e3 * alone:.1f} ms. Among {STUDIES} studies: {among / alone:.2f} times that."
        )
        print(f"Peak memory: {megabytes(process):.0f} MB.")


if __name__ == "__main__":
    main()
