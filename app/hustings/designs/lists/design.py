"""What a list study asks and can tell."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import special

from hustings.designs.base import MomentTally, Scope
from hustings.designs.catalog import Catalog
from hustings.designs.dealing import dealer_for
from hustings.designs.evidence import modelled
from hustings.designs.lists import plan
from hustings.designs.lists.aiming import Aim
from hustings.designs.lists.drawing import ListDrawer, ListHistory
from hustings.designs.lists.rates import Ballots
from hustings.designs.lists.rules import ListRules
from hustings.designs.lists.stages import Stages
from hustings.designs.lists.tally import ListTally
from hustings.designs.real_options import Asker, RealOptionsDesign
from hustings.questions.paper import Paper
from hustings.questions.readings import Readings
from hustings.schemas.candidate import Candidate
from hustings.schemas.problem import Problem, invalid, not_identifiable
from hustings.schemas.ranking import Estimator
from hustings.schemas.study import Settings
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.leaderboard.tally import ZERO, Records
from hustings.stats.plan import Outlook
from hustings.stats.population.evidence import Evidence


class Shape(NamedTuple):
    """What must stay the same for a tally to follow its list as it grows."""

    options: int
    contexts: int
    has_grown: bool


class ListDesign(RealOptionsDesign):
    """Utility is against all live candidates. `rates` explains matches, and `stages` how a list grows."""

    rules = ListRules()
    history_type = ListHistory
    _latest_aim: tuple[Floats, Aim | None] | None = None

    def __init__(self, settings: Settings, catalog: Catalog, features: Floats | None, frozen: bytes) -> None:
        super().__init__(settings, catalog, features, frozen)
        self.dealer = dealer_for(settings, across_contexts=bool(catalog.context_ids))
        self.asker = Asker(self.ask, self.dealer, replace(catalog, joined=np.zeros_like(catalog.joined)))
        self.pool, self.contexts = len(catalog.active), max(len(catalog.context_ids), 1)
        self.options = int(self.dealer.size(self.pool))  # in a question
        self.match_size = 2 if self.ask.pairwise else self.options
        self.matches_with_option = self.options - 1 if self.ask.pairwise else 1  # in a question

        joined, self.stages = catalog.joined, Stages.of(catalog)
        # 0 until a candidate or a context is added.
        self.newest = int(max([joined.max(initial=0), *catalog.context_joined[-1:]]))
        self.live_joined = np.where(catalog.retired, -1, joined)
        self.in_order = catalog.active[np.argsort(joined[catalog.active], kind="stable")]

        self.shape = Shape(self.options, self.contexts, self.newest > 0)
        apart = 0 if self.steered else self.dealer.share_apart(self.pool, settings)
        self.drawer = ListDrawer(self.asker, settings.questions_per_ballot, self.options, self.newest, apart)
        self.showing_one = float(self.showing_one_at(self.stages.last))

    def about(self, contexts: Bools) -> Self:
        part = type(self)(self.settings, replace(self.catalog, wanted=contexts), None, b"")
        part._whole = self
        return part

    @property
    def steered(self) -> bool:
        return self.settings.sampling == "focus" or self.newest > 0

    @property
    def has_remnants(self) -> bool:
        """Whether parts of questions that showed a retired candidate count, beside the whole ones."""
        return self.ask.pairwise and self.dealer.most > 2 and bool(self.catalog.retired.any())

    def covered(self, stage: Any, order: int) -> Any:
        """A candidate's matches in all the wanted contexts at that stage."""
        return self.matches_of_one(self.stages.size[stage], order) * self.stages.wanted[stage]

    def showing_one_at(self, stage: Any) -> Any:
        """How many different questions show one candidate, over all the wanted contexts."""
        in_one = np.maximum(self.dealer.showing_one(self.stages.size[stage]), 1)
        return in_one * np.maximum(self.stages.wanted[stage], 1)

    # These count in a list of any `size`, and within one context.

    def matches(self, size: Ints) -> Floats:
        return np.rint(special.comb(size, self.match_size))

    def matches_of_one(self, size: Any, order: int) -> Any:
        """Those with a given candidate. A higher order multiplies whole questions, so it counts those."""
        return np.rint(special.comb(size - 1, (self.match_size if order == 1 else self.options) - 1))

    def matches_in_question(self, size: Any) -> Any:
        return special.comb(self.dealer.size(size), 2) if self.ask.pairwise else np.ones_like(size)

    def questions_with_match(self, size: Ints) -> Floats:
        others = self.dealer.size(size) - self.match_size
        return np.asarray(np.rint(special.comb(size - self.match_size, others)))

    def even_rate(self, size: Ints) -> Floats:
        """The chance that an even question holds a given match."""
        return np.asarray(self.matches_in_question(size) / np.maximum(self.matches(size), 1))

    @cached_property
    def _at_newest(self) -> Aim | None:
        """Until shares are known. It is never even, so that a new candidate is on the very next ballot."""
        if not self.newest or not self.catalog.late[self.in_order[-1]]:
            return None
        wanted = np.ones(len(self.catalog))
        wanted[self.in_order[-1]] = self.pool * max(1, 4 / self.drawer.length)
        return Aim.of(self, wanted, least_even=0)

    @property
    def blinds(self) -> bool:
        return bool(self.catalog.context_ids)

    @property
    def spread_floor(self) -> float:
        """The spread that annotators who answer at random would show."""
        variance = self.ask.variance_of_guesses(self.settings, self.options) / self.showing_one
        return float(self.ask.reach(max(self.pool, 1) - 1, max(self.pool, 1)) * variance**0.5)

    def reference(self, context: int) -> Ints:
        return self.catalog.active

    def check_ready(self) -> None:
        if self.pool < 2 or not self.drawer.askable:
            detail = "A list study needs two candidates that differ before it can ask."
            raise Problem(409, "too_few_candidates", detail)

    def check_retirement(self, number: int) -> None:
        if self.pool <= 2 and not self.catalog.retired[number]:
            raise Problem(
                409, "too_few_candidates", "Two candidates must stay, to be compared with each other."
            )

    def draw_after(
        self, rng: np.random.Generator, history: ListHistory, focus: Floats | None
    ) -> Paper | None:
        if not history.papers and self.settings.speaks_for == "panel":
            return self.drawer.draw(rng, None, history)  # a first ballot sets its member's weight
        return self.drawer.draw(rng, self._at_newest if focus is None else self._aim(focus), history)

    def _aim(self, focus: Floats) -> Aim | None:
        """Many ballots in a row have the same focus."""
        latest = self._latest_aim
        if latest is None or not np.array_equal(latest[0], focus):
            latest = self._latest_aim = focus.copy(), Aim.of(self, focus)
        return latest[1]

    def check_auditable(self) -> None:
        super().check_auditable()
        if self.catalog.context_ids:
            raise not_identifiable(
                "A list with contexts cannot be audited: a favourite for one prompt is not a favourite"
                " overall. Use the committee's unaudited bounds, or a study without contexts."
            )

    def audit_coverage(self, readings: Readings, picks: Ints) -> Floats:
        if not (self.newest and len(picks)):
            return super().audit_coverage(readings, picks)
        ballots = Ballots(readings, self)
        return np.asarray(ballots.size[ballots.of_row[picks]] / self.pool)

    def scope(self, context: str | None = None) -> Scope:
        if context is not None:
            raise invalid("`context` is only for features studies: a list is ranked over all its contexts.")
        return self._scope

    @cached_property
    def _scope(self) -> Scope:
        active, pool = self.catalog.active, max(self.pool, 2)
        reach = self.ask.reach(np.full(len(active), pool - 1.0), pool)
        return Scope([self.catalog.ids[number] for number in active], active, reach)

    def unseen(self, candidates: Sequence[Candidate]) -> Scope:
        raise not_identifiable(
            "A list study knows nothing about candidates that nobody has seen."
            " Add them to the study, or use a features study."
        )

    def answers_needed(self, order: int) -> int:
        return self.answers_needed_at(self.stages.last, order)

    def answers_needed_at(self, stage: int, order: int) -> int:
        return max(
            int(self.dealer.needed(self.stages.size[stage], min(order, self.showing_one_at(stage)))), 1
        )

    def tally(self, order: int, estimator: Estimator) -> MomentTally:
        return ListTally(self, order)

    def assumes(self) -> list[str]:
        assumptions = [f"Utility is an annotator's {self.ask.utility(self.settings)}, from -1 to 1."]
        if self.catalog.wanted is not None:
            assumptions.append("Only the contexts with this tag count, and each of them equally.")
        elif self.catalog.context_ids:
            assumptions.append("Every context counts equally.")
        if self.steered:
            assumptions.append("People who answer late in the study are like those who answer early.")
        return assumptions

    @classmethod
    def outlook(
        cls,
        settings: Settings,
        candidates: int | Sequence[Candidate],
        contexts: int,
        answers: int,
        orders: int,
        rng: np.random.Generator,
    ) -> Outlook:
        count = candidates if isinstance(candidates, int) else len(candidates)
        return plan.outlook(settings, count, contexts, answers, orders)

    @property
    def model_width(self) -> int:
        return 2

    def model_imports(self, imported: Records) -> Records:
        imported, retired = imported[imported["right"] != ZERO], self.catalog.retired
        return np.asarray(imported[~(retired[imported["left"]] | retired[imported["right"]])])

    def evidence(self, readings: Readings, imported: Records) -> Evidence:
        rows = modelled(readings, self.catalog.retired).joined_by(imported)
        return rows.evidence(np.empty((len(rows.left), 0)), len(self.catalog))
