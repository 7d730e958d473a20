"""`hustings simulate`."""

from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from hustings.cli.options import AsJson, Assignments, Key, Url, assigned, connect, given
from hustings.cli.printing import labels, marked, print_json, print_notes, print_table, progress_bar, say
from hustings.cli.studies import print_links

if TYPE_CHECKING:
    from hustings.simulate.checking import Check, CheckedCandidate, CheckedCommittee, CheckedRanking
    from hustings.simulate.people import Shape, UtilityTable

_INTERVAL = "estimate", "lower", "upper"


def simulate(
    study_id: Annotated[
        str | None,
        typer.Argument(metavar="[STUDY]", help="A study with no real answers. By default a new one is made."),
    ] = None,
    population: Annotated[
        str,
        typer.Option(help="consensus, opposed, camps, or a folder with items.csv and utilities.csv."),
    ] = "camps",
    annotators: Annotated[int, typer.Option(min=1)] = 2_000,
    ballots: Annotated[
        int | None, typer.Option(min=1, help="From each annotator. By default what the study asks for, or 1.")
    ] = None,
    noise: Annotated[float, typer.Option(min=0, help="The scale of logistic noise. 0.3 is moderate.")] = 0,
    seed: Annotated[
        int, typer.Option(min=0, help="Fixes the population, but not the service's ballots.")
    ] = 0,
    size: Annotated[
        int | None, typer.Option(min=0, max=20, help="Of the committee: by default the study's, or 3.")
    ] = None,
    context: Annotated[str | None, typer.Option(help="Which to show, by default the first.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="How many candidates to show.")] = 12,
    kind: Annotated[
        Literal["list", "directions", "features", "profiles"] | None,
        typer.Option(help="A new study: by default list."),
    ] = None,
    candidates: Annotated[
        int | None, typer.Option(min=2, max=20_000, help="A new study: by default 12.")
    ] = None,
    dimension: Annotated[
        int | None,
        typer.Option(min=1, max=1_024, help="A new study: of its vectors, or its attributes. By default 4."),
    ] = None,
    ask: Annotated[
        str | None, typer.Option(help="A new study: its type of question, by default pair.")
    ] = None,
    questions: Annotated[int | None, typer.Option(help="A new study: per ballot, usually 5.")] = None,
    scale: Annotated[
        Literal["plain", "graded", "difference"] | None, typer.Option(help="A new study: by default plain.")
    ] = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Play simulated annotators, and compare with the truth."""
    from hustings.schemas.problem import invalid
    from hustings.schemas.study import CreatedStudy
    from hustings.simulate.people import UtilityTable
    from hustings.simulate.rehearsal import rehearse
    from hustings.simulate.studies import check_suits, made_up_study

    source = _source(population)
    changes = given(ask=ask, questions_per_ballot=questions, scale=scale) | assigned(assignments)
    if study_id and (changes or kind or candidates or dimension):
        raise invalid(
            "--kind, --candidates, --dimension, --ask, --questions, --scale and --set are for a new study."
        )
    if isinstance(source, UtilityTable) and candidates:
        raise invalid("The table brings its own candidates. Leave out --candidates.")

    with connect(url, key) as client:
        if study_id is not None:
            study = client.get_study(study_id)
        else:
            listed = source.candidates if isinstance(source, UtilityTable) else candidates or 12
            new = made_up_study(
                kind or "list", listed, dimension or 4, seed, given(ballots_per_annotator=ballots) | changes
            )
            check_suits(new, source, noise)
            study = client.create_study(**new.model_dump(exclude_unset=True))
        with progress_bar("Simulated annotators", annotators) as progress:
            check = rehearse(
                client,
                study,
                source,
                annotators,
                noise=noise,
                seed=seed,
                ballots=ballots,
                size=(study.committee_size or 3) if size is None else size,
                audit=not study_id,
                context=context,
                progress=progress,
            )
        if as_json:
            print_json(check)
            return
        say(f"Study {study.id}: {check.answers:,} answers by {check.annotators:,} simulated annotators")
        print_check(check, labels(client.list_candidates(study, context=check.context)), limit)
        if isinstance(study, CreatedStudy):
            say()
            print_links(study)
        else:
            print_notes(["The simulated answers stay in this study. For real people, create another."])


def _source(population: str) -> "Shape | UtilityTable":
    from hustings.schemas.problem import invalid
    from hustings.simulate.people import SHARES, read_utilities

    if population in SHARES:
        return population
    if not Path(population).is_dir():
        raise invalid(f"The population {population!r} is neither a folder nor one of {', '.join(SHARES)}.")
    return read_utilities(Path(population))


def print_check(check: "Check", names: dict[str, str], limit: int) -> None:
    if check.effects:
        _print_effects(check.effects)
    for ranking in check.rankings:
        _print_ranking(ranking, names, limit)
    if check.committee:
        _print_committee(check.committee)
    print_notes(check.notes)


def _print_effects(rows: "list[CheckedCandidate]") -> None:
    say()
    say(f"Effects: the 95% bounds hold the truth for {sum(each.covered for each in rows)} of {len(rows)}")
    print_table(
        [*_INTERVAL, "truth", "level"],
        [
            (*attrgetter(*_INTERVAL)(each), each.truth, each.id + ("" if each.covered else " (missed)"))
            for each in rows
        ],
    )


def _print_ranking(ranking: "CheckedRanking", names: dict[str, str], limit: int) -> None:
    rows, covered = ranking.candidates, sum(each.covered for each in ranking.candidates)
    say()
    say(f"Ranking by {ranking.objective}: the 95% bounds hold the truth for {covered:,} of {len(rows):,}")
    print_table(
        [*_INTERVAL, "truth", "candidate"],
        [
            (
                *attrgetter(*_INTERVAL)(each),
                each.truth,
                marked(names.get(each.id, each.id), each.promise) + ("" if each.covered else " (missed)"),
            )
            for place, each in enumerate(rows)
            if place < limit or each.id == ranking.true_winner
        ],
    )
    if ranking.regret:
        best = names.get(ranking.true_winner, ranking.true_winner)
        say(f"The true best is {best}, by {ranking.regret:.3f}.")


def _print_committee(committee: "CheckedCommittee") -> None:
    say()
    say(
        f"Committee by top-choice welfare, audited by {committee.audited:,}:"
        f" the 95% bounds {'hold' if committee.covered else 'miss'} the truth"
    )
    rivals = {"true best" if committee.exact else "best found": committee.best}
    rivals["top by welfare"] = committee.top_by_welfare
    print_table(
        ["", *_INTERVAL, "truth", "members"],
        [
            (
                marked("chosen", committee.promise),
                *attrgetter(*_INTERVAL)(committee),
                committee.truth,
                ", ".join(committee.members),
            ),
            *((title, "", "", "", each.truth, ", ".join(each.members)) for title, each in rivals.items()),
        ],
    )
