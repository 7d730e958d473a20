"""Adding `html` to a ballot's options and prompts."""

from collections.abc import Iterator

from hustings.auth.access import Visit
from hustings.formats import markup
from hustings.questions.base import Json
from hustings.runtime.cache import Cached

_HTML = Cached[str](counters=())  # by the text itself, so that no change to the study outdates it


async def add_html(visit: Visit, ballot: Json) -> None:
    """To those that are Markdown or conversations."""
    is_markdown = visit.study.settings.markup == "markdown"
    for shown in _options_and_prompts(ballot):
        if turns := shown.get("turns"):
            shown["html"] = markup.conversation(
                [(each["role"], await _html(visit, each["content"])) for each in turns]
            )
        elif is_markdown and shown.get("text"):
            shown["html"] = await _html(visit, shown["text"])


def _options_and_prompts(ballot: Json) -> Iterator[Json]:
    for question in ballot["questions"]:
        yield from question.get("options", ())
        yield from (each for each in question.values() if isinstance(each, dict))


async def _html(visit: Visit, text: str) -> str:
    """Each text is a job of its own, so that a long ballot does not keep others waiting."""
    service, study = visit.service, visit.study
    detail = (text, study.settings.markup)
    if (html := service.cache.get(_HTML, study, detail)) is None:
        html = await service.tally_pool.run(markup.render, *detail)
        service.cache.put(_HTML, study, detail, html, size=len(text) + len(html))
    return html
