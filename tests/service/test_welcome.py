"""What annotators are told and agree to, and in which language."""

import json

import pytest

from tests.support.driving import ok, options, refused
from tests.support.exports import csv_rows, exported, json_lines, restore, restored

LEFT = {"choice": "left"}


def translate(study, **translations):
    return study.request("PATCH", "/translations", {"translations": translations})


def shout(study):
    """Translate every text, into capitals with an exclamation mark."""
    originals = [each["original"] for each in study.get("/translations")["texts"]]
    ok(translate(study, es={each: f"¡{each.upper()}" for each in originals}))


def agree(study, annotator, **request):
    refused(reply := study.take(annotator, study.annotator_key, **request), 403, "consent_required")
    return ok(study.take(annotator, study.annotator_key, consent=reply.json()["consent"]["id"], **request))


def test_there_is_no_ballot_and_no_record_without_consent(new_study):
    study = new_study(consent="I agree.", introduction="Hello.", annotator_fields={"age": ["young"]})
    reply = study.take("ann", study.annotator_key, fields={"age": "young"}).json()
    assert (reply["code"], reply["introduction"], reply["consent"]["text"]) == (
        "consent_required",
        "Hello.",
        "I agree.",
    )
    refused(study.take("ann", study.annotator_key, consent="yes"), 403, "consent_required")
    refused(study.take("ann", study.annotator_key, consent=True), 422, "invalid_request")
    refused(study.request("POST", "/ballots/batch", {"annotators": ["ann"]}), 403, "consent_required")
    assert study.get("/annotators")["annotators"] == []
    assert ok(study.take(preview=True))["consent"] == reply["consent"]

    ok(study.request("PATCH", json={"consent": "I agree to more."}))
    refused(study.take("ann", study.annotator_key, consent=reply["consent"]["id"]), 403, "consent_required")
    ok(study.request("POST", "/ballots/batch", {"annotators": [{"annotator": "bob", "consent": True}]}))
    assert [each["text"] for each in study.get("/consents")["consents"]] == ["I agree to more."]


def test_each_consent_is_kept_in_the_words_that_were_agreed_to(new_study):
    study = new_study(language="en", questions_per_ballot=1, ballots_per_annotator=2)
    ok(study.answer(ok(study.take("early")), [LEFT]))
    ok(study.request("PATCH", json={"consent": "First."}))
    ok(translate(study, fr={"First.": "Premier."}))
    ok(study.answer(agree(study, "ann"), [LEFT]))
    agree(study, "luc", language="fr")
    ok(translate(study, fr={"First.": "Premier, corrigé."}))
    agree(study, "zoé", language="fr")
    ok(study.request("PATCH", json={"consent": "Second."}))
    agree(study, "early", language="fr")
    ok(study.take("ann", study.annotator_key))
    ok(study.request("PATCH", json={"consent": ""}))
    ok(study.take("late"))

    records = study.get("/consents")["consents"]
    assert [(each["annotator"], each["language"], each["text"]) for each in records] == [
        ("early", "fr", "Second."),  # and not the translation of words that are no longer the study's
        ("ann", "en", "First."),
        ("luc", "fr", "Premier."),
        ("zoé", "fr", "Premier, corrigé."),
    ]
    assert all(row["consented_at"] for row in csv_rows(study))
    copy = restored(study.client, exported(study))
    assert (copy.get("/consents")["consents"], exported(copy)) == (records, exported(study))
    tampered = exported(study).replace(b'"consent":null', b'"consent":"Other"', 1)
    assert "`consent`" in refused(restore(study.client, tampered), 422, "invalid_export")


def strings(shown, names=("name", "question", "introduction", "instructions", "text", "unit", "ratings")):
    """All the words on a ballot that people read."""
    if isinstance(shown, list):
        return [text for each in shown for text in strings(each)]
    if isinstance(shown, dict):
        if "unit" in shown:  # a line of a profile, whose `text` starts with its number
            return [shown["name"], shown["unit"] or shown["text"]]
        nested = [each for name, each in shown.items() if name in names or isinstance(each, dict)]
        return strings(nested + [shown.get(name, []) for name in ("questions", "options", "profile")])
    return [shown] if isinstance(shown, str) else []


@pytest.mark.parametrize(
    "settings",
    [
        {"candidates": [{"id": "Tea"}, {"id": "Coffee"}, *options(1)], "ask": "rank"},
        {"ask": "rating"},
        {
            "candidates": [{"id": name, "responses": {"x": f"By {name}"}} for name in "ab"],
            "contexts": [{"id": "x", "text": "A prompt"}],
        },
        {
            "kind": "directions",
            "attributes": [{"name": name, "min": 0, "max": 1, "unit": "m"} for name in "xy"],
        },
        {"kind": "profiles", "attributes": [{"name": name, "levels": ["Low", "High"]} for name in "xy"]},
    ],
)
def test_all_that_a_ballot_shows_can_be_translated(sqlite_study, settings):
    passages = {"introduction": "Hello", "instructions": "Choose", "annotator_fields": {"age": ["old"]}}
    study = sqlite_study(language="en", **passages, **settings)
    shout(study)
    ballot = ok(study.take(language="es"))
    assert len(strings(ballot)) >= 7
    assert [each for each in strings(ballot) if not each.startswith("¡")] == []
    assert (ballot["missing_fields"], ballot["labels"]) == ({"age": ["old"]}, {"age": "¡AGE", "old": "¡OLD"})
    assert "¡" not in study.take(language="en").text + study.take().text


@pytest.mark.parametrize(
    ("wanted", "chosen"),
    [
        ("PT-br", "pt-BR"),
        ("pt-PT", "pt"),
        ("zh-TW", "zh-Hans"),
        (["ja", "en-GB", "pt"], "en"),
        (["ja", "pt", "en"], "pt"),
        ("ja", "en"),
    ],
)
def test_the_nearest_language_is_chosen(sqlite_study, wanted, chosen):
    study = sqlite_study(language="en")
    ok(translate(study, **{name: {"A study": name} for name in ("pt", "pt-br", "zh-hans")}))
    ballot = ok(study.take(language=wanted))
    assert (ballot["language"], ballot["languages"]) == (chosen, ["en", "pt", "pt-BR", "zh-Hans"])
    assert ballot["name"] == ("A study" if chosen == "en" else chosen.lower())


def test_exports_say_what_was_on_show_for_each_answer(new_study):
    study = new_study(language="en", questions_per_ballot=4, question="Which?")
    shout(study)
    ok(study.answer(ballot := ok(study.take("ann", language="es")), [LEFT]))
    ok(translate(study, es={"Which?": "¿Cuál?"}))
    assert ok(study.take("ann"))["question"] == "¡WHICH?"  # an open ballot keeps its language and its wording
    for language in "en", "es", "en":
        ok(study.take("ann", language=language))
    ok(study.answer(ballot, [LEFT] * 3))
    ok(study.take("ann", language="es"))
    ok(
        study.request(
            "PUT", f"/ballots/{ballot['id']}/answers", {"answers": [{}, {"choice": "tie"}], "revise": True}
        )
    )
    ok(study.answer(ok(study.take("bob", language="es")), [LEFT]))
    ok(translate(study, es=None))

    for each in study, restored(study.client, exported(study)):
        rows = csv_rows(each)
        assert [row["question_text"] for row in rows] == ["¡WHICH?", "¡WHICH?", "Which?", "¿Cuál?"]
        assert [row["left_text"][0] for row in rows] == ["¡", "¡", "O", "¡"]
        assert [row["language"] for row in rows] == ["es", "es", "en", "es"]
        assert each.get()["languages"] == []
    first = next(line for line in json_lines(study) if line["type"] == "ballot")
    assert first["languages"] == [[0, "es"], [1, None], [2, "es"]]


def test_translations_that_would_mislead_are_refused(sqlite_study):
    study = sqlite_study()
    assert "`language`" in refused(translate(study, es={"Option 0": "Cero"}), 422, "invalid_request")
    ok(study.request("PATCH", json={"language": "en"}))
    for translations, cause in [
        ({"es": {"Option 0": "Cero"}, "fr": {"Option nought": "Zéro"}}, "shows no text 'Option nought'"),
        ({"es": {"Option 0": "Cero", "Option 1": "Cero "}}, "would read the same"),
        ({"en": {"Option 0": "Nought"}}, "own `language`"),
        ({"Spanish": {"Option 0": "Cero"}}, "such as en"),
    ]:
        assert cause in refused(translate(study, **translations), 422, "invalid_request")
    assert study.get()["languages"] == []
    ok(translate(study, es={" Option\r\n0": "Cero"}))
    assert "would read the same" in refused(translate(study, es={"Option 1": "Cero"}), 422, "invalid_request")
    refused(study.request("PATCH", json={"language": "es"}), 422, "invalid_request")


def test_the_texts_to_translate_come_in_pages_without_retired_ones(new_study):
    study = new_study(language="en", candidates=options(4))
    ok(study.request("DELETE", "/candidates/c1"))
    ok(translate(study, es={"Option 3": "Tres"}))
    first = study.get("/translations", limit=2)
    rest = study.get("/translations", limit=2, after=first["next"])
    listed = [each["original"] for each in first["texts"] + rest["texts"]]
    assert listed == ["A study", "Which do you prefer?", "Option 0", "Option 2", "Option 3"]
    assert (rest["next"], rest["texts"][-1]["translations"]) == (None, {"es": "Tres"})
    assert "Tres" not in json.dumps(first)
