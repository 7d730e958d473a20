"""`render` on a request for a ballot."""

import threading

from hustings.formats import markup
from tests.support.driving import ok

CHAT = [{"role": "user", "content": "*Hello*"}, {"role": "assistant", "content": "<b>"}]
MODELS = {
    "contexts": [{"id": "p", "text": CHAT}],
    "candidates": [{"id": name, "responses": {"p": f"**{name}**"}} for name in "abcd"],
}


def test_html_comes_only_when_asked_for_and_each_text_is_rendered_once_off_the_loop(
    sqlite_study, monkeypatch
):
    render, threads = markup.render, []

    def spy(*arguments):
        threads.append(threading.current_thread().name)
        return render(*arguments)

    monkeypatch.setattr(markup, "render", spy)
    study = sqlite_study(markup="markdown", ask="rank", **MODELS)
    assert "html" not in study.take("ann").text
    for body in {"annotator": "ann"}, {"annotator": "bob"}, {"preview": True}:
        question = ok(study.take(render=True, **body))["questions"][0]
        assert "<em>Hello</em>" in question["context"]["html"]
        assert all(f"<strong>{each['text'][2]}</strong>" in each["html"] for each in question["options"])
    assert len(threads) == 6
    assert all(name.startswith("tally-ballots") for name in threads)
    assert "html" not in study.take("ann").text


def test_in_a_plain_study_only_conversations_have_html(sqlite_study):
    question = ok(sqlite_study(**MODELS).take(render=True))["questions"][0]
    assert "html" not in question["left"]
    assert all(each in question["context"]["html"] for each in ("*Hello*", "&lt;b&gt;", 'data-role="user"'))


def test_a_withdrawn_option_keeps_no_html_of_its_words(sqlite_study):
    study = sqlite_study(markup="markdown", candidates=[{"id": name, "text": f"*{name}!*"} for name in "abc"])
    assert "<em>a!</em>" in study.take("ann", render=True).text
    ok(study.request("DELETE", "/candidates/a", withdraw=True))
    assert "a!" not in study.take("ann", render=True).text
