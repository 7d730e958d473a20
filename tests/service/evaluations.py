"""A small comparison of models, for the tests of controls and judges."""

import numpy as np

from tests.support.driving import ok

SCORES = {"best": 0.6, "good": 0.2, "wordy": 0.0, "weak": -0.8}
PROMPTS = 30
_RNG = np.random.default_rng(0)
LENGTHS = {
    (f"p{prompt}", model): int(40 * 2 ** (2 * (model == "wordy") + _RNG.normal(0, 0.7))) + 5
    for prompt in range(PROMPTS + 1)
    for model in SCORES
}


def context(number):
    responses = {model: model.ljust(LENGTHS[f"p{number}", model], ".") for model in SCORES}
    return {
        "id": f"p{number}",
        "text": f"Prompt {number}",
        "tags": [["even", "odd"][number % 2]],
        "responses": responses,
    }


def settings(**more):
    candidates = [{"id": model} for model in SCORES]
    return {"candidates": candidates, "contexts": list(map(context, range(PROMPTS))), **more}


def vote(rng, prompt, left, right, liking):
    gap = SCORES[left] - SCORES[right] + liking * np.log2(LENGTHS[prompt, left] / LENGTHS[prompt, right])
    return "left" if gap + rng.logistic() > 0 else "right"


def play(study, people, liking, seed=1, **options):
    """Returns each answer's annotator, prompt, left, right and choice."""
    rng, given = np.random.default_rng(seed), []

    def person(name):
        def answer(question):
            asked = question["context"]["id"], question["left"]["id"], question["right"]["id"]
            given.append((name, *asked, vote(rng, *asked, liking)))
            return {"choice": given[-1][-1]}

        return answer

    study.play({name: person(name) for name in (f"rater-{seed}-{each}" for each in range(people))}, **options)
    return given


def votes(count, liking, seed=2, prompts=range(PROMPTS)):
    """Each a prompt, left, right and choice."""
    rng = np.random.default_rng(seed)
    asked = [(f"p{rng.choice(prompts)}", *rng.permutation(list(SCORES))[:2].tolist()) for _ in range(count)]
    return [(*each, vote(rng, *each, liking)) for each in asked]


def table(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [[header], *rows])


def send(study, content, **query):
    path, headers = f"/studies/{study.id}/comparisons", {"Content-Type": "text/csv"}
    return study.client.post(path, content=content, params=query, headers=headers)


def import_votes(study, rows, **query):
    return ok(send(study, table("prompt_id,model_a,model_b,winner", rows), **query))


def board(study, **query):
    return study.get("/leaderboard", fresh=True, **query)


def scores(result):
    return {each["id"]: each["estimate"] for each in result["candidates"]}
