"""What a file adds to a study that has some of its candidates or contexts already."""

from collections.abc import Callable, Iterable, Iterator, Set

from hustings.schemas.candidate import Candidate, Context
from hustings.schemas.common import normal_id
from hustings.schemas.conversation import Message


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
