"""A viewer's results for a group and a tag together."""

from tests.service.test_prompts import models, play, prompts
from tests.support.driving import ok, refused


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
