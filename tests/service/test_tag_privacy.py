"""A viewer's results by tag, alone and for a group."""

from tests.service.test_prompts import models, play, prompts
from tests.support.driving import ok, refused


def viewed(study, tag, path="/ranking", **query):
    return study.request("GET", path, key=study.viewer_key, tag=tag, **query)


def is_hidden(response):
    return not response.is_success and bool(refused(response, 403, "group_too_small"))


def bring(study, *raters):
    """Each is a name, a tag and a number of answers."""
    rows = "".join(f"{name},a,b,left,{tag}\n{name},b,a,tie,{tag}\n" * count for name, tag, count in raters)
    ok(
        study.client.post(
            f"/studies/{study.id}/comparisons", content="worker,left,right,winner,category\n" + rows
        )
    )


def test_a_viewer_cannot_subtract_a_group_from_a_tag_to_leave_one_person(sqlite_study):
    study = sqlite_study(
        candidates=models("abc"), contexts=prompts("code", 3), annotator_fields={"role": ["staff", "boss"]}
    )

    def staff(**query):
        return study.request("GET", "/ranking", key=study.viewer_key, where="role:staff", **query)

    play(study, 0, 30, {"role": "staff"})
    play(study, 30, 42, {"role": "boss"})
    ok(study.request("POST", "/candidates", {"contexts": prompts("poems", 30)}))
    play(study, 42, 67, {"role": "staff"})
    play(study, 67, 68, {"role": "boss"})
    assert ok(staff())["annotators"] == 55
    refused(staff(tag="poems"), 403, "group_too_small")
    play(study, 68, 80, {"role": "boss"})
    assert ok(staff(tag="poems"))["annotators"] == 25


def test_a_tag_that_few_have_met_is_hidden_and_so_is_all_the_rest(sqlite_study):
    study = sqlite_study(candidates=models("abc"), contexts=prompts("code", 3))
    play(study, 0, 30)
    ok(study.request("POST", "/candidates", {"contexts": prompts("poems", 30)}))
    assert ok(viewed(study, "code"))["annotators"] == 30 and ok(viewed(study, "poems"))["annotators"] == 0

    play(study, 30, 39)
    assert study.get("/ranking", tag="poems")["annotators"] == 9  # which the admin's request has now cached
    for path in "/ranking", "/leaderboard", "/quality", "/moments", "/report":
        query = {"order": 1} if path == "/moments" else {}
        assert is_hidden(viewed(study, "poems", path, **query))
        assert is_hidden(viewed(study, "code", path, **query))  # everything less this is those nine

    play(study, 39, 40)
    assert ok(viewed(study, "poems"))["annotators"] == 10 and ok(viewed(study, "code"))["annotators"] >= 30


def test_several_tags_cannot_be_subtracted_together_to_leave_one_rater(sqlite_study):
    study = sqlite_study(candidates=models("ab"))
    coders, poets = [(f"c{n}", "code", 2) for n in range(20)], [(f"p{n}", "poems", 2) for n in range(15)]
    bring(study, *coders, *poets, ("lawyer", "law", 50))
    hidden = [is_hidden(viewed(study, tag, "/leaderboard")) for tag in ("code", "poems", "law")]
    assert hidden == [False, True, True]
    bring(study, *((f"c{n}", "law", 1) for n in range(9)))
    assert not any(is_hidden(viewed(study, tag, "/leaderboard")) for tag in ("code", "poems", "law"))


def test_a_small_team_has_its_tags_while_each_rests_on_every_member(sqlite_study):
    study = sqlite_study(candidates=models("ab"))
    bring(study, *((name, tag, 3) for name in ("ann", "bo", "cy") for tag in ("code", "poems")))
    assert ok(viewed(study, "code", "/leaderboard"))["annotators"] == 3
    bring(study, ("di", "code", 3))
    assert is_hidden(viewed(study, "poems", "/leaderboard"))


def test_putting_a_tag_on_other_prompts_is_judged_afresh(sqlite_study):
    study = sqlite_study(candidates=models("abc"), contexts=prompts("code", 3))
    play(study, 0, 30)
    ok(study.request("POST", "/candidates", {"contexts": prompts("poems", 1)}))
    play(study, 30, 35)
    assert is_hidden(viewed(study, "poems"))
    ok(study.request("PATCH", "/contexts/poems-0", {"tags": ["code"]}))
    assert ok(viewed(study, "code"))["annotators"] == 35


def test_subtracting_every_tag_leaves_no_trace_of_attention_checks(sqlite_study):
    study = sqlite_study(candidates=models("abc"), contexts=prompts("code", 4) + prompts("poems", 4))
    check = {"id": "sense", "prompt": "Add 2 and 2.", "options": ["4", "Fish"], "best": 0}
    ok(study.request("POST", "/checks", {"checks": [check]}))
    study.play({f"p{number}": lambda question: {"choice": "left"} for number in range(40)})
    whole = study.get("/quality", key=study.viewer_key)
    tags = [ok(viewed(study, tag, "/quality")) for tag in ("code", "poems")]
    assert whole["checks"]["passed"] + whole["checks"]["failed"] == 40
    assert whole["answers"] == whole["choices"]["left"] == sum(each["choices"]["left"] for each in tags)
    assert all(each["checks"] == whole["checks"] for each in tags)
