"""What a file adds to a study that has some of its candidates or contexts already."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Set

from hustings.formats.options.reading import id_of
from hustings.formats.tables import TableError, quote
from hustings.schemas.candidate import Candidate, Context
from hustings.schemas.common import normal_id
from hustings.schemas.conversation import Message, transcript


def lacking(
    candidates: Iterable[Candidate],
    contexts: Callable[[], Iterable[Context]],
    old_candidates: Set[str],
    old_contexts: Set[str],
) -> tuple[Iterator[Candidate], Iterator[Context]]:
    """Those that a study with these normal ids lacks. A new model brings its responses to the old prompts.

    Add the candidates first. `contexts` is called twice, so that the new ones need not be held.
    """
    responses: dict[str, dict[str, Message]] = {}
    for context in contexts() if old_contexts else ():
        for model, text in (context.responses or {}).items() if normal_id(context.id) in old_contexts else ():
            if normal_id(model) not in old_candidates:
                responses.setdefault(model, {})[context.id] = text
    return (
        (
            each.model_copy(update={"responses": responses[each.id]}) if each.id in responses else each
            for each in candidates
            if normal_id(each.id) not in old_candidates
        ),
        (each for each in contexts() if normal_id(each.id) not in old_contexts),
    )


def refuse_reused_ids(contexts: Iterable[Context], old_prompts: Mapping[str, str]) -> None:
    """A later file may number its prompts from 1 again, and its responses would go under the study's.

    `old_prompts` are their texts, by normal id. An id that was made from the text outlives a correction.
    """
    for context in contexts:
        name, text = normal_id(context.id), transcript(context.text)
        if not context.responses or name not in old_prompts or name == normal_id(id_of(text)):
            continue
        if normal_id(text) != normal_id(old_prompts[name]):
            raise TableError(
                f"The prompt {quote(name)} is {quote(text)} in the file, but {quote(old_prompts[name])} in"
                " the study. Give a new prompt a new id, or make the two read the same."
            )
