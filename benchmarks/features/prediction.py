"""What informative features buy: 2,000 candidates of 8 features, and 4,000 simulated annotators of 5 answers.

    python -m benchmarks.features.prediction

Each figure is the median over 20 simulated studies, with the worst in brackets. Widths are shares of those
that a list study gives for the same answers.
"""

import numpy as np

from benchmarks.features.coverage import ANYTIME
from benchmarks.worlds.features import World, design_of, posted, tallied
from benchmarks.worlds.truth import win_rates
from hustings.designs.lists import ListDesign


def measure(rng, disagreement):
    world = World.draw(rng, disagreement=disagreement)
    (features, utilities), (new_features, new_utilities) = (
        world.candidates(rng, 2000),
        world.candidates(rng, 200),
    )
    design, truth = design_of(features), win_rates(utilities).mean(axis=0)
    answers = world.ask(design, utilities, rng, 4000)
    tally, as_list = (
        tallied(design, answers),
        tallied(ListDesign(design.settings, design.catalog, None, b""), answers),
    )
    asked, listed = (each.moment(design.scope(), ANYTIME) for each in (tally, as_list))
    unseen = tally.moment(design.unseen(posted(new_features)), ANYTIME)
    widths = [
        np.mean(each.upper - each.lower) / np.mean(listed.upper - listed.lower) for each in (asked, unseen)
    ]
    regrets = [truth.max() - truth[np.nanargmax(each.estimate)] for each in (asked, listed)]
    return np.corrcoef(unseen.estimate, win_rates(new_utilities).mean(axis=0))[0, 1], *widths, *regrets


def main():
    rng = np.random.default_rng(0)
    names = "unseen correlation", "width", "unseen width", "regret", "list's regret"
    print("disagreement", *(f"{name:>18}" for name in names))
    for disagreement in 0.5, 1, 2:
        rows = np.array([measure(rng, disagreement) for _ in range(20)])
        worst = [rows[:, 0].min(), *rows[:, 1:].max(axis=0)]
        cells = [
            f"{middle:.3f} ({end:.3f})" for middle, end in zip(np.median(rows, axis=0), worst, strict=True)
        ]
        print(f"{disagreement:12}", *(f"{cell:>18}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
