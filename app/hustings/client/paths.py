"""Where a study's routes are."""

from urllib.parse import quote

from hustings.schemas.problem import invalid
from hustings.schemas.study import Study

StudyOrId = Study | str


def study_path(study: StudyOrId, *steps: str) -> str:
    """Ids may hold slashes. One of dots alone would be a step up, to another route."""
    steps = (study if isinstance(study, str) else study.id, *steps)
    for step in steps:
        if not step.strip("."):
            raise invalid(f"{step!r} is not an id.")
    return "/v1/studies/" + "/".join(quote(step, safe="") for step in steps)
