"""A population's truth is what its own answers add up to."""

from itertools import product

import numpy as np
import pytest

from hustings.formats.tables import TableError
from hustings.schemas.ballot import DirectionQuestion, Option, PairQuestion, Prompt
from hustings.schemas.candidate import ListedCandidate
from hustings.schemas.study import Settings
from hustings.simulate import example
from hustings.simulate.people import People, UtilityTable, read_utilities
from hustings.simulate.studies import populate
from hustings.stats.population.committee import choose, top_choice_welfare

SIGNS = {"left": 1, "right": -1, "tie": 0}


def listed(ids, vectors=None):
    blank = {"text": None, "image_url": None, "context": None, "late": False, "retired": False}
    return [
        ListedCandidate(id=name, features=vectors and vectors[place], **blank)
        for place, name in enumerate(ids)
    ]


def population_of(table, noise=0, **settings):
    ids = [each.id for each in table.candidates]
    return populate(Settings(name="A", kind="list", **settings), listed(ids), [], table, noise, seed=0)


def table_of(*rows):
    return UtilityTable(listed("abc"), People(np.array(rows, float), np.zeros(len(rows), int)))


def pair(left, right, context=None):
    prompt = context and Prompt(id=context, text="")
    return PairQuestion(type="pair", left=Option(id=left), right=Option(id=right), context=prompt)


def test_net_win_rates_by_hand():
    population = population_of(table_of([1, 1, -1], [0, 1, 1]))
    truth = population.truth("abc", "abc")
    assert truth.utilities * 3 == pytest.approx(np.array([[1, 1, -2], [-2, 1, 1]]))
    assert truth.risk_adjusted(2) == pytest.approx([-1 / 6 - 1, 1 / 3, -1 / 6 - 1])
    assert population.truth("c", "ab").utilities.ravel() == pytest.approx([-1, 0.5])


@pytest.mark.parametrize("contexts", [[], ["x", "y"]])
@pytest.mark.parametrize("noise", [0, 1.5])
def test_pairs_add_up_to_the_truth(contexts, noise):
    population = populate(Settings(name="A", kind="list"), listed("abc"), contexts, "camps", noise, seed=1)
    rng, questions = (
        np.random.default_rng(0),
        [pair("a", *each) for each in product("bc", contexts or [None])],
    )
    rates = [
        sum(SIGNS[population.answer(person, each, rng)["choice"]] for each in questions)
        / (1.5 * len(questions))
        for person in [*range(len(population.people.types))] * (10 if noise else 1)
    ]
    truth, error = population.truth("a", "abc"), 0.02 if noise else 1e-12
    assert [np.mean(rates), np.std(rates)] == pytest.approx([*truth.welfare, *truth.spread], abs=error)
    assert (truth.spread[0] - truth.utilities.std() > 2 * error) == bool(noise)


def test_undeclared_noise_shrinks_utilities_as_it_shrinks_answers():
    settings, rng = Settings(name="A", kind="directions", dimension=2), np.random.default_rng(0)
    population = populate(settings, listed("xy", [[1, 0], [0, 1]]), [], "consensus", 0.5, seed=0)
    angles = rng.uniform(0, 2 * np.pi, 20_000)
    directions = np.c_[np.cos(angles), np.sin(angles)]
    answers = [
        population.answer(0, DirectionQuestion(type="direction", direction=q), rng) for q in directions
    ]
    reading = np.pi / 2 * np.array([SIGNS[each["choice"]] for each in answers]) @ directions / len(angles)
    utilities = population.truth("xy", "").utilities[0]
    assert reading == pytest.approx(utilities, abs=0.03)
    assert np.linalg.norm(utilities) < 0.7


def test_answers_follow_the_scale():
    def answers(**settings):
        population = population_of(table_of([1, 0, -1]), **settings)
        return [population.answer(0, pair(*sides), None) for sides in ("ab", "ca")]

    assert answers(scale="graded") == [{"choice": "left"}, {"choice": "right", "strong": True}]
    assert answers(scale="difference", max_difference=8) == [{"value": 2}, {"value": -4}]


def test_the_examples_best_committee_is_not_its_top_three():
    truth = population_of(example.town()).truth(list(example.PLANS), list(example.PLANS))
    best, top = choose(truth.utilities, 3).members, np.argsort(-truth.welfare)[:3]
    assert top_choice_welfare(truth.utilities[:, best]) > top_choice_welfare(truth.utilities[:, top]) + 0.15


def read(folder, utilities):
    (folder / "items.csv").write_text("id,text\na,Apples\nb,Beans\n")
    (folder / "utilities.csv").write_text(utilities, encoding="utf-8")
    return read_utilities(folder)


@pytest.mark.parametrize(
    "utilities", ["a,b\n1,-0.5\n0,2\n", "\ufeffA survey\r\n\r\nwho;B;A\r\nx;-0,5;1\r\n;;\r\ny;2;0\r\n"]
)
def test_a_table_is_read_by_its_column_names(tmp_path, utilities):
    assert read(tmp_path, utilities).people.types.tolist() == [[1, -0.5], [0, 2]]


@pytest.mark.parametrize(
    ("utilities", "cause"),
    [
        ("a,b\n1,\n", "Row 2, column 'b': '' is not a number"),
        ("a,b\n1,1e300\n", "is beyond"),
        ("a,c\n1,2\n", "no column for the item 'b'"),
        ("a,b\n", "no rows"),
    ],
)
def test_a_faulty_table_is_refused(tmp_path, utilities, cause):
    with pytest.raises(TableError, match=f"utilities.csv: .*{cause}"):
        read(tmp_path, utilities)
