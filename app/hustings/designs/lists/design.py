"""What a list study asks, shows and can tell."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from hustings.designs.answers import Answers
from hustings.designs.base import Design, Json, MomentTally, Scope
from hustings.designs.lists.drawing import Aim, draw_paper
from hustings.designs.lists.tally import ListTally
from hustings.designs.paper import Form, Paper, Slot
from hustings.schemas.candidate import Candidate
from hustings.schemas.problem import Problem, invalid, not_identifiable
from hustings.schemas.ranking import Estimator
from hustings.stats.arrays import Floats


class ListDesign(Design):
    real_pairs = True

    @cached_property
    def _even(self) -> bool:
        return self.settings.sampling == "uniform"

    @cached_property
    def _chained(self) -> bool:
        """Chains give opponents without replacement. Contexts and focus need independent ones."""
        return self._even and not self.catalog.context_ids

    @cached_property
    def _aim(self) -> Aim:
        return Aim.of(self.catalog, None)

    @cached_property
    def _pool(self) -> int:
        return int(self.catalog.is_reference.sum())

    def check_ready(self) -> None:
        if self._pool < 2:
            raise Problem(409, "too_few_candidates", "A list study needs two candidates before it can ask.")

    def check_retirement(self, number: int) -> None:
        if self._pool <= 2 and self.catalog.is_reference[number]:
            detail = (
                "Two of the candidates that the study started with must stay, for others to be compared with."
            )
            raise Problem(409, "too_few_candidates", detail)

    def draw(self, rng: np.random.Generator, history: Sequence[Paper], focus: Floats | None) -> Paper | None:
        aim = self._aim if focus is None else Aim.of(self.catalog, focus)
        return draw_paper(rng, self.catalog, aim, history, self.settings.questions_per_ballot, self._chained)

    def check_auditable(self) -> None:
        if self.catalog.context_ids:
            raise not_identifiable(
                "A list with contexts cannot be audited: a favourite for one prompt is not a favourite"
                " overall. Use the committee's unaudited bounds, or a study without contexts."
            )

    def draw_pick(self, rng: np.random.Generator, audit: int, members: Sequence[int]) -> Slot:
        return Slot(Form.PICK, right=int(rng.choice(self._aim.reference)), audit=audit)

    def question(self, slot: Slot, place: int, draw: bytes, blind: bool) -> Json:
        if slot.context < 0:
            return super().question(slot, place, draw, blind)
        question: Json = {"type": "pair"}
        for side, number in ("left", slot.left), ("right", slot.right):
            name = side if blind else self.catalog.ids[number]
            question[side] = {"id": name, "text": self.catalog.responses[number, slot.context]}
        return question

    def scope(self, context: str | None = None) -> Scope:
        if context is not None:
            raise invalid("`context` is only for features studies: a list is ranked over all its contexts.")
        return self._scope

    @cached_property
    def _scope(self) -> Scope:
        active = self.catalog.active
        reach = np.where(self.catalog.late[active], 1, 1 - 1 / max(self._pool, 2))
        return Scope([self.catalog.ids[number] for number in active], active, reach)

    def unseen(self, candidates: Sequence[Candidate]) -> Scope:
        raise not_identifiable(
            "A list study knows nothing about candidates that nobody has seen."
            " Add them to the study, or use a features study."
        )

    def estimator(self, order: int, asked: Estimator = "auto") -> Estimator:
        if asked not in ("auto", "k_wise"):
            raise not_identifiable(f"The {asked} estimator needs a directions study. Use `auto`.")
        length, ballots = self.settings.questions_per_ballot, self.settings.ballots_per_annotator
        needed = min(order, max(self._pool - 1, 1)) if self._chained else order
        if self._chained and ballots == 1 and needed > 2:  # a chain meets a candidate twice in each lap
            possible = 2 * length > self._pool * (needed - 1)
        else:
            possible = ballots is None or length * ballots >= needed
        if not possible:
            raise not_identifiable(
                f"A moment of order {order} needs {needed} answers about one candidate from one annotator,"
                " which this study never asks. Raise `questions_per_ballot` or `ballots_per_annotator`."
            )
        return "k_wise"

    def tally(self, order: int, estimator: Estimator) -> MomentTally:
        return ListTally(self.catalog, order, self.settings.questions_per_ballot, self._chained, self._even)

    def assumes(self) -> list[str]:
        assumptions = [
            "Utility is an annotator's net win rate against the reference candidates, from -1 to 1."
        ]
        if self.catalog.context_ids:
            assumptions.append("Every context counts equally.")
        if not self._even or self.catalog.late.any():
            assumptions.append("People who answer late in the study are like those who answer early.")
        return assumptions

    def question_vectors(self, answers: Answers) -> Floats | sparse.csr_array:
        columns = np.column_stack([answers.slots["left"], answers.slots["right"]]).ravel()
        entries, starts = np.tile([1.0, -1.0], len(answers)), 2 * np.arange(len(answers) + 1)
        return sparse.csr_array((entries, columns, starts), shape=(len(answers), len(self.catalog)))
