"""The simulations of Shah et al. (2015), appendix C.1: error by topology, and under the wrong model.

pip install matplotlib
python -m benchmarks.leaderboards.paper [docs/images/leaderboard-simulations.png]
"""

import sys

import numpy as np

from hustings.stats.leaderboard.plan import comparison_error, named_graph
from hustings.stats.leaderboard.scores import fit_leaderboard
from hustings.stats.leaderboard.tally import ANONYMOUS, PairTally

TOPOLOGIES = ("complete", "expander", "hypercube", "star", "lattice", "cycle", "barbell", "path")
ANSWERS = (500, 1000, 2000, 5000, 10_000, 20_000)


def simulated_error(graph, answers, runs, rng, spread=1.0, wrong_share=0.0):
    """The summed squared error of a Thurstone fit, on average. `wrong_share` is from Bradley-Terry."""
    errors = []
    for _ in range(runs):
        truth = rng.normal(0, spread, graph.size)
        truth -= truth.mean()
        edge = rng.integers(len(graph.first), size=answers)
        left, right = graph.first[edge], graph.second[edge]
        noise = np.where(
            rng.random(answers) < wrong_share, rng.logistic(size=answers), rng.normal(size=answers)
        )
        tally = PairTally.of(
            np.full(answers, ANONYMOUS), left, right, np.sign(truth[left] - truth[right] + noise)
        )
        estimate = np.nan_to_num(fit_leaderboard(tally, graph.size, "thurstone").estimate)
        errors.append(((estimate - truth) ** 2).sum())
    return np.mean(errors)


def predicted_error(graph, answers, spread):
    return comparison_error(graph, "thurstone", answers, spread, np.random.default_rng(0))


def plot(path, panels):
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(1, 2, figsize=(10, 4), sharex=True, layout="constrained")
    for axis, (title, lines) in zip(axes, panels.items(), strict=True):
        for label, errors in lines.items():
            axis.loglog(ANSWERS, errors, marker="o", markersize=3, label=label)
        axis.set(title=title, xlabel="comparisons", ylabel="squared error per candidate")
        axis.legend(fontsize="small", loc="lower left", ncols=2)
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    print("16 candidates, 5,000 comparisons, 1,000 runs\n")
    print("| topology | equal scores: planned | simulated | from N(0, 1): planned | simulated |")
    print("|---|---|---|---|---|")
    for name in TOPOLOGIES:
        graph, errors = named_graph(name, 16), []
        for spread in 0, 1:
            errors += predicted_error(graph, 5000, spread), simulated_error(graph, 5000, 1000, rng, spread)
        print(f"| {name} | {' | '.join(f'{error:.3g}' for error in errors)} |", flush=True)

    def curve(name, wrong_share=0.0):
        return [simulated_error(named_graph(name, 64), n, 20, rng, 1.0, wrong_share) / 64 for n in ANSWERS]

    panels = {
        "By topology": {name: curve(name) for name in TOPOLOGIES},
        "Bradley-Terry answers fitted as Thurstone": {
            f"{share:.0%} of answers": curve("complete", share) for share in (0, 0.25, 0.5, 1)
        },
    }
    print("\n64 candidates from N(0, 1), 20,000 comparisons, 20 runs: squared error per candidate")
    for lines in panels.values():
        print(", ".join(f"{label} {errors[-1]:.4f}" for label, errors in lines.items()))
    if sys.argv[1:]:
        plot(sys.argv[1], panels)
