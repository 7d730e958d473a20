"""What a viewer can learn of a few people, and what a stranger can learn or do with someone's id."""

import re

import pytest

from tests.support.driving import by_scores, ok, options, refused
from tests.support.people import people

VOTER = by_scores({f"c{number}": number for number in range(6)})
LEFT, RIGHT = {"choice": "left"}, {"choice": "right"}
RESULTS = "/ranking", "/moments", "/leaderboard", "/committee", "/segments", "/quality"


def add(study, count, person=VOTER, **fields):
    study.play({f"{fields}-{study.get()['annotators'] + each}": person for each in range(count)}, fields)


def shown(study, *where):
    """Whether a viewer gets the group's results. It is all of them or none."""
    [status] = {study.request("GET", each, key=study.viewer_key, where=where).status_code for each in RESULTS}
    return {200: True, 403: False}[status]


@pytest.mark.parametrize("manager", [{"role": "manager"}, {}])
def test_the_staff_are_hidden_while_subtracting_them_would_leave_the_manager(new_study, manager):
    study = new_study(annotator_fields={"role": ["staff", "manager"]})
    add(study, 25, role="staff")
    assert shown(study, "role:staff")
    add(study, 1, **manager)
    assert not shown(study, "role:staff")
    assert study.get("/quality", key=study.viewer_key)["groups"] == {"role": {"staff": None, "manager": None}}
    assert study.get("/leaderboard", where="role:staff")["annotators"] == 25  # for the admin
    assert not shown(study, "role:staff")
    add(study, 9, **manager)
    assert shown(study, "role:staff")


def test_two_large_groups_that_differ_by_one_person_are_not_both_shown(sqlite_study):
    study = sqlite_study(annotator_fields={"role": ["staff", "manager"], "site": ["shop", "office"]})
    add(study, 30, role="staff", site="shop")
    add(study, 15, role="manager", site="office")
    add(study, 1, role="manager", site="shop")
    assert shown(study, "role:staff") and shown(study, "role:manager")
    assert not any(
        shown(study, *each) for each in (["site:shop"], ["site:office"], ["role:manager", "site:office"])
    )


def test_people_who_only_skip_and_imported_ones_hide_nobody(sqlite_study):
    skipped, imported = (sqlite_study(annotator_fields={"role": ["staff", "manager"]}) for _ in range(2))
    add(skipped, 25, role="staff")
    add(skipped, 1, role="manager")
    add(skipped, 9, lambda _: {"choice": "skip"}, role="manager")
    assert not shown(skipped, "role:staff")

    add(imported, 25, role="staff")
    ok(
        imported.client.post(
            f"/studies/{imported.id}/comparisons", content="worker,winner,loser\nboss,c0,c1\n"
        )
    )
    assert not shown(imported, "role:staff")


def send(study, rows):
    ok(study.client.post(f"/studies/{study.id}/comparisons", content=rows))


def test_a_group_is_hidden_while_few_of_it_have_imported_answers_of_some_kind(sqlite_study):
    study = sqlite_study(annotator_fields={"role": ["staff", "manager"]})
    for role, count in ("staff", 25), ("manager", 10):
        study.play({f"{role}{each}": VOTER for each in range(count)}, {"role": role})
    staff, managers = [f"staff{each}" for each in range(25)], [f"manager{each}" for each in range(10)]
    send(study, "worker,winner,loser\n" + "".join(f"{each},c0,c1\n" for each in staff + managers))
    assert shown(study, "role:staff") and shown(study, "role:manager")
    send(study, "worker,candidate,rating\n" + "".join(f"{each},c0,3\n" for each in [*staff, managers[0]]))
    assert not shown(study, "role:staff") and not shown(study, "role:manager")


def test_a_leaderboard_minus_a_ranking_does_not_leave_one_imported_person(sqlite_study):
    study = sqlite_study(annotator_fields={"role": ["staff", "manager"]})
    add(study, 10, role="manager")
    add(study, 10, role="staff")
    send(study, "worker,winner,loser\nboss,c0,c1\n")
    ok(
        study.request(
            "POST", "/invitations", {"annotators": [{"annotator": "boss", "fields": {"role": "manager"}}]}
        )
    )
    assert not shown(study, "role:manager")


def test_an_id_gives_no_field_to_someone_imported_or_invited(new_study):
    study = new_study(annotator_fields={"role": ["staff", "manager"]})
    send(study, "worker,winner,loser\nboss,c0,c1\n")
    ok(study.request("POST", "/invitations", {"annotators": ["guest"]}))
    for name in "boss", "guest":
        ok(study.take(name, study.annotator_key, fields={"role": "staff"}))
        ok(study.take(name, fields={"role": "manager"}))
    assert study.get("/leaderboard", where="role:manager", fresh=True)["answers"] == 1


def test_an_excluded_address_cannot_take_an_imported_person_out_or_vote_as_them(new_study):
    study = new_study()
    ok(study.take("cheat", study.annotator_key))
    [cheat] = study.get("/annotators")["annotators"]
    send(study, "worker,winner,loser\nboss,c0,c1\n")
    ok(study.request("POST", "/exclusions", {"client": cheat["client"]}))
    refused(study.take("boss", study.annotator_key), 403, "invitation_required")
    assert study.get("/leaderboard", fresh=True)["answers"] == 1


def put(study, ballot, answers, **more):
    return study.request(
        "PUT", f"/ballots/{ballot['id']}/answers", {"answers": answers, **more}, study.annotator_key
    )


def test_an_id_shows_no_answer_and_no_field_and_changes_none(new_study):
    study = new_study(annotator_fields={"union": ["yes", "no"], "age": ["young", "old"]})
    key, name = study.annotator_key, "ann@example.org"
    own = ok(study.take(name, key, fields={"union": "yes"}))
    ok(put(study, own, [LEFT, RIGHT]))
    stored = study.request("GET", "/export", format="csv").text

    for _ in "open", "finished":
        guesses = [study.take(name, key, fields={"union": each, "age": "old"}) for each in ("yes", "no")]
        assert guesses[0].text == guesses[1].text
        assert '"choice"' not in guesses[0].text and "secret" not in guesses[0].text
        replies = [put(study, own, [each]) for each in (LEFT, RIGHT)]
        assert (replies[0].status_code, replies[0].text) == (replies[1].status_code, replies[1].text)
        refused(put(study, own, [RIGHT], revise=True), 403, "secret_required")
        assert study.request("GET", "/export", format="csv").text.startswith(stored)
        ok(put(study, own, [LEFT, RIGHT, LEFT, LEFT, LEFT], secret=own["secret"]))


def test_whoever_takes_a_ballot_in_someones_name_first_cannot_read_what_they_answer(new_study):
    study = new_study()
    stranger = ok(study.take("ann", study.annotator_key))
    ok(put(study, ok(study.take("ann", study.annotator_key)), [LEFT, RIGHT]))
    assert ok(study.take("ann", study.annotator_key, secret=stranger["secret"]))["answers"] == [{}, {}]
    refused(put(study, stranger, [RIGHT], revise=True, secret=stranger["secret"]), 403, "secret_required")


def test_a_receipt_says_how_many_answers_came_after_someone_elses(new_study):
    study = new_study()
    own = ok(study.take("ann", study.annotator_key))
    assert ok(put(study, own, [LEFT], secret=own["secret"]))["ignored"] == 0
    assert ok(put(study, ok(study.take("ann", study.annotator_key)), [{}, RIGHT, RIGHT]))["ignored"] == 0
    assert ok(put(study, own, [{}, LEFT, LEFT, LEFT], secret=own["secret"]))["ignored"] == 2
    assert ok(study.take("ann"))["answers"] == [LEFT, RIGHT, RIGHT, LEFT]


def test_a_front_end_without_a_secret_goes_on_where_it_was(new_study):
    study = new_study(questions_per_ballot=3)
    ok(put(study, first := ok(study.take("ann", study.annotator_key)), [LEFT]))
    refused(put(study, first, [RIGHT]), 409, "already_answered")  # nobody else has been told the ballot
    again = ok(study.take("ann", study.annotator_key))
    ok(put(study, again, [*again["answers"], RIGHT]))
    assert ok(study.take("ann"))["answers"] == [LEFT, RIGHT]


@pytest.mark.parametrize("ask", ["pair", "rank", "best_worst", "rating"])
def test_a_features_ballot_does_not_say_who_wrote_a_response(sqlite_study, ask):
    candidates = [each | {"id": f"model-{n}", "features": [n, n % 2]} for n, each in enumerate(options(4))]
    study = sqlite_study(kind="features", candidates=candidates, **({} if ask == "pair" else {"ask": ask}))
    if ask in ("pair", "rank"):
        ok(study.request("POST", "/audits", {"members": ["model-0", "model-1"]}))
    assert "model-" not in study.take("ann", study.annotator_key).text
    assert "model-" in study.request("POST", "/ballots/batch", {"annotators": ["ann"]}).text


def test_the_admins_report_holds_only_what_a_viewer_may_have(sqlite_study):
    ages, targets = {"age": ["young", "old"]}, {"age": {"young": 0.5, "old": 0.5}}
    study = sqlite_study(
        candidates=options(2), annotator_fields=ages, targets=targets, questions_per_ballot=1
    )
    for age, count, liked in ("young", 100, 1), ("old", 3, -1):
        study.play(people([[liked, 0]] * count, age), {"age": age})
    assert study.get("/ranking")["weighted"]

    admins, viewers = (study.request("GET", "/report", key=key).text for key in (None, study.viewer_key))
    assert "only the admin" in admins
    assert re.sub(r"\d\d:\d\d", "", admins) == re.sub(r"\d\d:\d\d", "", viewers)  # but for the time
    refused(study.request("GET", "/report", where="age:old"), 403, "group_too_small")
