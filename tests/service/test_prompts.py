"""A comparison of models over HTTP: tags, conversations, and prompts and models that come later."""

import json

import pytest

from hustings.client import Client
from hustings.schemas import limits
from tests.support.driving import Study, ok, refused, side
from tests.support.exports import exported, restored
from tests.support.servers import ADMIN_KEY

SKILL = {"code": {"a": 2, "b": 1, "c": 0, "d": 3}, "poems": {"a": 0, "b": 1, "c": 2, "d": -1}}
CHAT = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": 'Is \\nabla "del"?\n\tWhy?'}]


def prompts(topic, count, models="abc"):
    names = [f"{topic}-{number}" for number in range(count)]
    return [
        {
            "id": name,
            "text": name,
            "tags": [topic],
            "responses": {each: f"{each} on {name}" for each in models},
        }
        for name in names
    ]


def judge(question):
    skill = SKILL[question["context"]["id"].partition("-")[0]]
    return side(skill[question["left"]["id"]] - skill[question["right"]["id"]])


def play(study, start, stop, fields=None):
    study.play({f"p{number}": judge for number in range(start, stop)}, fields)


def order(result):
    return "".join(each["id"] for each in result["candidates"])


def models(names):
    return [{"id": each} for each in names]


def test_every_result_can_be_about_one_tag(new_study):
    study = new_study(candidates=models("abc"), contexts=prompts("code", 6) + prompts("poems", 3))
    play(study, 0, 150)
    assert study.get("/tags")["tags"] == [{"name": "code", "contexts": 6}, {"name": "poems", "contexts": 3}]
    for path in "/ranking", "/leaderboard":
        assert [order(study.get(path, tag=tag, fresh=True)) for tag in SKILL] == ["abc", "cba"]
    for path in "/ranking", "/moments", "/leaderboard", "/committee", "/segments", "/quality":
        counts = [study.get(path, tag=tag, fresh=True)["answers"] for tag in SKILL]
        assert sum(counts) == 750 and counts[0] > counts[1] > 0
    assert study.get("/committee", tag="poems", size=1, fresh=True)["members"][0]["id"] == "c"
    assert "'prose'" in refused(study.request("GET", "/ranking", tag="prose"), 404, "tag_not_found")


def test_a_changed_tag_changes_results_at_once(new_study):
    study = new_study(candidates=models("abc"), contexts=prompts("code", 1) + prompts("poems", 1))
    play(study, 0, 40)
    assert order(study.get("/ranking", tag="code")) == "abc"
    ok(study.request("PATCH", "/contexts/poems-0", {"tags": ["code ", "code"]}))
    ok(study.request("PATCH", "/contexts/code-0", {"tags": []}))
    assert [(each["text"], each["tags"]) for each in study.get("/contexts")["contexts"]] == [
        ("code-0", []),
        ("poems-0", ["code"]),
    ]
    assert order(study.get("/ranking", tag="code")) == "cba"


def test_prompts_and_a_model_join_a_running_study_and_are_restored_with_it(new_study):
    study = new_study(candidates=models("abc"), contexts=prompts("code", 4))
    play(study, 0, 100)
    assert order(study.get("/ranking")) == "abc"
    ok(study.request("POST", "/candidates", {"contexts": prompts("poems", 12)}))
    assert not study.get("/ranking")["winner"]["decided"]  # three quarters of the prompts are unseen
    play(study, 100, 200)
    responses = {each["id"]: "d's" for each in study.get("/contexts")["contexts"]}
    ok(study.request("POST", "/candidates", {"candidates": [{"id": "d", "responses": responses}]}))
    ok(study.request("DELETE", "/candidates/b"))
    ok(study.request("POST", "/candidates", {"contexts": prompts("code", 5, "acd")[4:]}))
    play(study, 200, 400)

    truths = {"code": {"a": 0, "c": -2 / 3, "d": 2 / 3}, "poems": {"a": 0, "c": 2 / 3, "d": -2 / 3}}
    truths[None] = {name: (5 * truths["code"][name] + 12 * truths["poems"][name]) / 17 for name in "acd"}
    copy = restored(study.client, exported(study))
    for tag, truth in truths.items():
        found = study.get("/ranking", **({"tag": tag} if tag else {}))
        assert found == copy.get("/ranking", **({"tag": tag} if tag else {}))
        for each in found["candidates"]:
            assert each["lower"] - 1e-9 <= truth[each["id"]] <= each["upper"] + 1e-9
            assert each["upper"] - each["lower"] < 0.5
    assert copy.get("/contexts") == study.get("/contexts")
    assert exported(copy, "csv").count(b"\n") == exported(study, "csv").count(b"\n") > 2_000


def test_late_prompts_that_only_one_group_has_seen_widen_the_bounds(new_study):
    fields = {"team": ["early", "late"]}
    study = new_study(candidates=models("ac"), contexts=prompts("code", 10, "ac"), annotator_fields=fields)
    study.play({f"e{number}": judge for number in range(300)}, {"team": "early"})
    ok(study.request("POST", "/candidates", {"contexts": prompts("poems", 10, "ac")}))

    def contrary(question):
        return side(-1 if judge(question)["choice"] == "left" else 1)

    study.play({f"l{number}": contrary for number in range(300)}, {"team": "late"})
    for each in study.get("/ranking")["candidates"]:  # the two teams cancel out on every prompt
        assert each["lower"] <= 0 <= each["upper"]


def test_a_list_that_began_without_prompts_cannot_gain_them(new_study):
    study = new_study(candidates=models("abc"))
    ok(study.take("ann"))
    refused(study.request("POST", "/candidates", {"contexts": prompts("code", 1)}), 409, "study_started")


def test_a_features_study_says_why_it_has_no_results_by_tag(new_study):
    responses = [{"id": name, "context": "x", "features": [place]} for place, name in enumerate("ab")]
    study = new_study(
        kind="features", candidates=responses, contexts=[{"id": "x", "text": "X", "tags": ["t"]}]
    )
    assert "Only a list" in refused(study.request("GET", "/ranking", tag="t"), 409, "not_identifiable")


def test_a_draft_is_invisible_until_its_candidate_is_added_whole(new_study):
    study = new_study(candidates=models("abc"), contexts=prompts("code", 3))
    play(study, 0, 5)
    before = exported(study, "jsonl")

    def send(**responses):
        return study.request(
            "PUT", "/drafts/d", {"responses": {f"code-{k[1]}": v for k, v in responses.items()}}
        )

    def add(**fields):
        return study.request("POST", "/candidates", {"candidates": [{"id": "d", **fields}], "drafts": True})

    assert ok(send(_0="first", _1="wrong")) == {"stored": 2, "missing": 1}
    assert ok(send(_1="second")) == {"stored": 2, "missing": 1}
    refused(send(_7="stray"), 404, "context_not_found")
    assert "code-2" in refused(add(), 422, "invalid_request")
    assert exported(study, "jsonl") == before

    ok(add(responses={"code-2": "third", "code-0": "corrected"}))
    lines = map(json.loads, exported(study, "jsonl").splitlines())
    assert [each["text"] for each in lines if each["type"] == "text" and each.get("candidate") == "d"] == [
        *("corrected", "second", "third")
    ]
    refused(send(_0="again"), 409, "candidate_exists")


@pytest.mark.parametrize("way", ["client", "file"])
def test_a_later_model_larger_than_any_request_is_added_in_pieces(sqlite_server, way, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "PIECE", 5_000)
    responses = {f"code-{number}": f"{number} " * 300 for number in range(40)}
    with Client(sqlite_server, ADMIN_KEY) as client:
        study = client.create_study(
            name="M", kind="list", candidates=models("abc"), contexts=prompts("code", 40)
        )
        client.take_ballot(study, "ann")
        if way == "client":
            client.add_candidates(study, [{"id": "d", "responses": responses}])
        else:
            rows = [{"prompt": name, "model": "d", "response": text} for name, text in responses.items()]
            (path := tmp_path / "d.json").write_text(json.dumps(rows))
            for added in 1, 0:
                with path.open("rb") as file:
                    assert client.add_candidate_file(study, file).candidates == added
        shown = [
            (question.context.id, option.text)
            for ballot in client.take_ballots(study, ["x", "y", "z"])
            for question in ballot.questions
            for option in (question.left, question.right)
            if option.id == "d"
        ]
    assert shown and all(text == responses[name] for name, text in shown)


def send_file(study, rows, path="candidates/file", **query):
    return study.client.post(f"/studies/{study.id}/{path}", content=rows, params=query)


def test_a_file_that_gives_an_old_id_to_another_prompt_is_refused(new_study):
    study = new_study(candidates=models("ab"), contexts=[prompts("code", 1, "ab")[0] | {"id": "1"}])
    rows = "prompt_id,prompt,model,response\n1,{},d,An answer\n"
    detail = refused(send_file(study, rows.format("A poem")), 422, "invalid_file")
    assert "'1' is 'A poem' in the file, but 'code-0' in the study" in detail
    assert ok(send_file(study, rows.format("code-0")))["candidates"] == 1


def test_a_file_without_ids_still_finds_a_prompt_that_was_corrected(new_study):
    study = new_study(candidates=models("ab"), contexts=prompts("code", 1, "ab"))
    ok(study.request("PATCH", "/contexts/code-0", {"text": "Corrected"}))
    added = ok(send_file(study, "prompt,model,response\ncode-0,d,An answer\n"))
    assert (added["candidates"], added["contexts"]) == (1, 0)


def test_a_file_whose_prompts_are_refused_adds_no_model(new_study):
    study = new_study(candidates=models("ab"))
    ok(study.take("ann"))
    refused(send_file(study, "prompt,model,response\np,a,1\np,b,2\np,c,3\n"), 409, "study_started")
    assert study.get()["candidate_count"] == 2


def test_late_prompts_do_not_bring_back_a_withdrawn_models_words(new_study):
    study = new_study(candidates=models("abc"), contexts=prompts("code", 1))
    ok(study.request("DELETE", "/candidates/c", withdraw=True))
    ok(study.request("POST", "/candidates", {"contexts": prompts("poems", 1)}))
    assert b"a on poems" in (data := exported(study)) and b"c on " not in data


def test_a_name_that_only_an_import_brought_gets_responses_only_as_a_candidate(new_study):
    study = new_study(candidates=models("ab"))
    ok(send_file(study, "left,right,winner\na,c,left\n", "comparisons"))
    additions = {"contexts": prompts("code", 1)}
    assert "'c'" in refused(study.request("POST", "/candidates", additions), 409, "not_asked")
    ok(study.request("POST", "/candidates", additions | {"candidates": models("c")}))
    assert b"c on code-0" in exported(study)


def test_a_ranking_by_a_tag_that_only_imports_have_points_to_the_leaderboard(new_study):
    study = new_study(candidates=models("ab"), contexts=prompts("code", 1, "ab"))
    play(study, 0, 3)
    ok(send_file(study, "context,left,right,winner,category\nother,a,b,left,maths\n", "comparisons"))
    assert any("Only imported" in each for each in study.get("/ranking", tag="maths")["warnings"])
    assert study.get("/leaderboard", tag="maths", fresh=True)["answers"] == 1


def test_someone_who_had_answered_everything_is_asked_about_late_prompts(new_study):
    study = new_study(candidates=models("ab"), contexts=prompts("code", 2, "ab"), ballots_per_annotator=None)
    play(study, 0, 1)
    refused(study.take("p0"), 409, "annotator_done")
    ok(study.request("POST", "/candidates", {"contexts": prompts("poems", 1, "ab")}))
    assert [each["context"]["id"] for each in ok(study.take("p0"))["questions"]] == ["poems-0"]


def test_prompts_added_to_a_closed_study_count_once_it_opens_again(new_study):
    study = new_study(candidates=models("abc"), contexts=prompts("code", 3))
    play(study, 0, 30)
    ok(study.request("PATCH", "", {"status": "closed"}))
    before = study.get("/ranking", tag="code")
    ok(study.request("POST", "/candidates", {"contexts": prompts("code", 4)[3:]}))
    assert study.get("/ranking", tag="code") == before
    ok(study.request("PATCH", "", {"status": "open"}))
    assert "came last: 1 of 4" in study.get("/ranking", tag="code")["warnings"][0]


def test_a_file_with_new_prompts_but_not_all_models_adds_nothing(new_study):
    study = new_study(candidates=models("ab"), contexts=prompts("code", 1, "ab"))
    rows = "prompt,model,response\ncode-0,d,One\nnew,d,Two\n"
    assert "no responses of 'a'" in refused(send_file(study, rows), 422, "invalid_request")
    assert study.get()["candidate_count"] == 2


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_conversations_and_tags_go_from_a_file_to_a_ballot_and_back_into_an_export(api, form):
    reply = [{"role": "assistant", "content": "Yes."}, {"role": "user", "content": "Sure?"}] * 2
    rows = [
        {"prompt": CHAT, "model": "a", "response": reply, "tags": ["maths", "short, easy"]},
        {"prompt": CHAT, "model": "b", "response": "", "tags": []},
    ]
    content = "\n".join(map(json.dumps, rows))
    if form == "csv":
        cells = [
            [each if isinstance(each, str) else json.dumps(each) for each in row.values()] for row in rows
        ]
        content = "\n".join(
            ",".join('"{}"'.format(c.replace('"', '""')) for c in row) for row in [rows[0], *cells]
        )
    study = Study.create(api, candidates=[])
    added = ok(api.post(f"/studies/{study.id}/candidates/file", content=content))
    assert "row" in added["reading"]["warnings"][0] and added["reading"]["unused_columns"] == []

    for each in study, restored(study.client, exported(study)):
        [question] = ok(each.request("POST", "/ballots/batch", {"annotators": ["x"]}))["ballots"][0][
            "questions"
        ]
        sides = {question[name]["id"]: question[name] for name in ("left", "right")}
        assert question["context"]["turns"] == CHAT
        assert question["context"]["text"].startswith("System: Be brief.\n\nUser: Is \\nabla")
        assert (sides["a"]["turns"], sides["b"]) == (reply, {"id": "b", "text": ""})
        assert each.get("/contexts")["contexts"][0]["tags"] == ["maths", "short, easy"]


@pytest.mark.parametrize(
    ("context", "cause"),
    [
        ({"text": CHAT * limits.TURNS}, str(limits.TURNS)),
        ({"text": [{"role": "user", "content": "x" * limits.TEXT_LENGTH}] * 2}, "in all"),
        ({"text": "x", "tags": list(map(str, range(limits.TAGS + 1)))}, str(limits.TAGS)),
    ],
)
def test_a_prompt_past_a_limit_is_refused(api, context, cause):
    response = api.post("/studies", json={"name": "A", "kind": "list", "contexts": [{"id": "x", **context}]})
    assert cause in refused(response, 422, "invalid_request")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            '// exported today\n{"prompt": "Why", "model": "a", "response": "So"}\n',
            "Row 1 is not a JSON object",
        ),
        ("prompt,model,response\nWhy,a,\nWhy,b,\n", "Every response is empty"),
        ("prompt,model,response,category\nWhy,a,So,x\nWhy,b,No,y\n", "other tags"),
        ('{"prompt": [{"role": "cat", "content": "Hm"}], "model": "a", "response": "So"}\n', "`role`"),
    ],
)
def test_a_file_of_responses_that_would_be_misread_is_refused(api, content, cause):
    assert cause in refused(api.post("/candidates/read", content=content), 422, "invalid_file")


def test_a_full_study_is_full_for_a_tag_that_only_some_have_met(sqlite_study):
    study = sqlite_study(candidates=models("abc"), contexts=prompts("code", 3), max_annotators=12)
    play(study, 0, 9)
    ok(study.request("POST", "/candidates", {"contexts": prompts("poems", 30)}))
    play(study, 9, 12)
    ranking = study.get("/ranking", tag="poems")
    assert ranking["annotators"] == 3
    assert ranking["headline"]["advice"] == "Every place is taken, so nobody else can take part."
