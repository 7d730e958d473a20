"""What the service made of a file."""

from hustings.schemas.candidate import Candidate
from hustings.schemas.common import Output


class CandidateFile(Output):
    candidates: list[Candidate]
