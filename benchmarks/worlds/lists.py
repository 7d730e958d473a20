"""A list study in memory, on the service's own design and tallies, with simulated annotators."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from benchmarks.worlds.packing import answered, by_scores, by_sign, manner_of
from benchmarks.worlds.truth import PROMISE, misses
from hustings.designs.catalog import Catalog
from hustings.designs.checkpoints import basis
from hustings.designs.lists import ListDesign
from hustings.designs.lists.showings import Showings
from hustings.questions.readings import Readings
from hustings.results.verdict import welfare_standing
from hustings.schemas.study import Settings
from hustings.stats.preferences import Preferences
from hustings.stats.top import TopRule


def verdicts(scores, rng, noise=0.0):
    """[people, N, N, contexts] how each person answers each pair, from their scores [people, N, contexts]."""
    scores = np.atleast_3d(scores)
    margins = scores[:, :, None] - scores[:, None]
    if noise:
        slips = rng.normal(0, noise / 2**0.5, margins.shape)
        margins = margins + slips - slips.transpose(0, 2, 1, 3)
    return np.sign(margins).astype(np.int8)


@dataclass(frozen=True)
class Verdicts:
    """People who answer pairs from a table of `verdicts`, however inconsistent it is."""

    table: np.ndarray
    twins: dict = field(default_factory=dict)

    @property
    def shape(self):
        return self.table[:, 0].shape

    def reply(self, person, question, settings, rng):
        return by_sign(self.table[person, *question.options, question.context])

    def truth(self, candidates, reference, settings, wanted):
        return self.table[:, candidates][:, :, reference][..., wanted].mean(axis=(2, 3)), 0


@dataclass(frozen=True)
class Scorers:
    """People who answer any type of question by their scores [people, N, contexts]."""

    scores: np.ndarray
    how: dict = field(default_factory=dict)  # for their `Manner`
    twins: dict = field(default_factory=dict)  # as in a catalog. Their scores must be equal.

    @property
    def shape(self):
        return self.scores.shape

    def reply(self, person, question, settings, rng):
        scores = self.scores[person, :, question.context]
        return by_scores(question, scores, manner_of(settings, **self.how), rng)

    def truth(self, candidates, reference, settings, wanted):
        """[people, candidates] their utilities, and the variance that chance adds to each candidate's."""
        places = np.array(
            [reference.tolist().index(each) if each in reference else -1 for each in candidates]
        )
        found, contexts = [], self.shape[2]
        for context in wanted:
            scores = self.scores[..., context]
            firsts = self.twins.get(context if contexts > 1 else -1, {})
            contents = np.array([firsts.get(each, each) for each in [*candidates, *reference]])
            people = Preferences(scores[:, candidates], scores[:, reference], places, contents)
            found.append(manner_of(settings, **self.how).utilities(people))
        utilities, variance = (np.mean(each, axis=0) for each in zip(*found, strict=True))
        return utilities, variance / len(wanted)


class ListStudy:
    """Annotators are drawn with replacement from a crowd: `Scorers`, or a table of `verdicts`."""

    def __init__(self, crowd, rng, orders=(1, 2), absent=(), contexts=None, tagged=None, **settings):
        """`absent` candidates are not in the study until `change` adds them as late ones, in their order.

        It starts with so many of the crowd's `contexts`. Results are about the `tagged` ones, if any are.
        """
        self.crowd = crowd if isinstance(crowd, Scorers) else Verdicts(crowd)
        self.rng, self.orders = rng, orders
        self.settings = Settings(name="simulated", kind="list", **{"ballots_per_annotator": None} | settings)
        size, contexts, self.tagged = self.crowd.shape[1], contexts or self.crowd.shape[2], tagged
        late = np.zeros(size, int)
        names = [str(each) for each in range(contexts)] if contexts > 1 else []
        self.catalog = Catalog(
            list(map(str, range(size))), np.full(size, -1), late, late > 0, names, twins=self.crowd.twins
        )
        self.people, self.papers, self.rows = [], defaultdict(list), defaultdict(list)
        self.position, self.waiting = 0, set(absent)
        self.change(retired=absent)

    def change(self, retired=(), contexts=0):
        """Have just these candidates out of the study, add so many contexts, and rebuild the tallies."""
        catalog, numbers = self.catalog, np.arange(len(self.catalog))
        turn, turns = max([*catalog.joined, *catalog.context_joined]) + 1, [*catalog.context_joined]
        turns = (turns or [0] * len(catalog.context_ids)) + [turn] * contexts
        joined = catalog.joined.copy()
        for each in sorted(self.waiting - set(retired)):
            joined[each] = turn = turn + 1
        self.waiting &= set(retired)
        self.catalog = replace(
            catalog,
            joined=joined,
            retired=np.isin(numbers, retired),
            context_ids=list(map(str, range(len(turns)))),
            context_joined=turns,
        )
        self.design, self.shares = ListDesign(self.settings, self.catalog, None, b""), None
        self._wanted = np.arange(max(len(turns), 1))
        if self.tagged is not None:
            self.design = self.design.about(np.isin(self._wanted, self.tagged))
            self._wanted = np.intersect1d(self._wanted, self.tagged)
        self.scope, self._truth, self.showings = self.design.scope(), None, Showings(self.design)
        self._tallies = None
        self._fold([self.showings], sorted(self.rows), 0)

    @property
    def tallies(self):
        """By order. Like the service's, they are rebuilt if they have weights and a checkpoint has passed."""
        if self._tallies is None or self._checkpoint not in (None, basis(self.position).checkpoint):
            self._tallies = {order: self.design.tally(order, "k_wise") for order in self.orders}
            self._checkpoint = None
            for tally in self._tallies.values():
                if survey := tally.survey(self.design):
                    self._checkpoint = basis(self.position).checkpoint
                    survey.add(self.readings(sorted(self.rows)).at(self._checkpoint), self.design)
                    tally.weigh(survey, self.design, self._checkpoint)
            self._fold(self._tallies.values(), sorted(self.rows), 0)
        return self._tallies

    def truth(self):
        """[people, N] each person's utility for the candidates in the study."""
        if self._truth is None:
            self._truth = self.crowd.truth(
                self.scope.numbers, self.design.reference(-1), self.settings, self._wanted
            )
        return self._truth[0]

    def true_moment(self, order, people=slice(None)):
        """[N] of order 1 or 2."""
        return (self.truth()[people] ** order).mean(axis=0) + (order == 2) * self._truth[1]

    def arrive(self, count):
        """The numbers of that many new annotators."""
        self.people += self.rng.integers(self.crowd.shape[0], size=count).tolist()
        return list(range(len(self.people) - count, len(self.people)))

    def ask(self, annotators):
        """One more ballot from each of the annotators who has anything left to answer."""
        drawn = {
            each: self.design.whole.draw(self.rng, self.papers[each], self.shares) for each in annotators
        }
        drawn = {each: paper for each, paper in drawn.items() if paper}
        before = self.position
        for each, paper in drawn.items():
            self.position += 1
            reply_to = partial(self.crowd.reply, self.people[each], settings=self.settings, rng=self.rng)
            filled = answered(paper, reply_to, self.position)
            self.papers[each].append(paper)
            self.rows[each].append((each, filled.readings(self.settings), paper.draw))
        self._fold(
            [self.showings] * bool(self.design.newest) + [*(self._tallies or {}).values()],
            sorted(drawn),
            before,
        )

    def standing(self, promise):
        return welfare_standing(self.tallies[1], self.scope, promise, TopRule(self.settings.top))

    def steer(self, standing=None):
        if self.settings.sampling == "focus" and standing.test:
            wanted = standing.focus(self.settings.margin, self.tallies[1].catching_up(self.scope))
        elif self.design.newest:
            wanted = self.showings.shares(self.design)
        else:
            return
        self.shares = np.zeros(len(self.catalog))
        self.shares[self.scope.numbers] = wanted

    def readings(self, annotators):
        return Readings.gather(*zip(*(row for each in annotators for row in self.rows[each]), strict=True))

    def _fold(self, tallies, annotators, after):
        if annotators:
            answers = self.readings(annotators)
            for tally in tallies:
                tally.add(answers.at(after), self.design, -1)
                tally.add(answers, self.design)


def follow_moments(polls):
    """Reads the first two moments of a study each time that `polls` yields it.

    Returns, by order, whether an interval ever missed and the last errors and half-widths; then the study.
    """
    wrong = np.zeros(2, bool)
    for study in polls:
        found = [study.tallies[order].moment(study.scope, PROMISE) for order in (1, 2)]
        truth = [study.true_moment(order) for order in (1, 2)]
        wrong |= list(map(misses, found, truth))
    errors = [each.estimate - true for each, true in zip(found, truth, strict=True)]
    return wrong, errors, [(each.upper - each.lower) / 2 for each in found], study
