"""How often the 95% intervals of `credence.fit` hold the truth, over made-up data sets.

    python tests/validation/calibration.py [--data-sets 100] [PROBLEM ...]

Each data set has its own truth, drawn from the priors, and a seed that the fit does not share.
"""

import argparse
import sys
import time
import warnings
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from scipy import stats

sys.path[:0] = [str(Path(__file__).parent.parent / folder) for folder in ("", "analysis")]
from package import credence  # noqa: E402

PEOPLE = nx.connected_watts_strogatz_graph(40, 4, 0.2, seed=1)
TALK = {"network": PEOPLE, "world": {"bias": 0.5, "flips": 0}}
LEARNING = {
    "steps": 12,
    "network": {"kind": "cycle", "agents": 20},
    "world": {"flips": 5},
    "belief": {"mean": {"uniform": [0.1, 0.5]}},
}
CAMPS = {
    "steps": 12,
    "network": {"kind": "complete", "agents": 30},
    "world": {"flips": 2},
    "belief": {"mean": {"uniform": [0.02, 0.98]}, "strength": 20},
    "social": {"rule": "bounded-confidence"},
}
FLIPPING = {"steps": 3, "network": PEOPLE, "world": {"flips": 3}, "belief": {"strength": 10}}
BIAS, WEIGHT = {"world.bias": stats.uniform(0.2, 0.6)}, {"social.self_weight": stats.uniform(0, 1)}


def talk(starts, self_weight, anchor=0, rounds=3):
    """Friedkin and Johnsen's model on PEOPLE, without the program. By step and agent."""
    links = nx.to_numpy_array(PEOPLE, range(40))
    means = [starts]
    for _ in range(rounds):
        pooled = self_weight * means[-1] + (1 - self_weight) * links @ means[-1] / links.sum(1)
        means.append(anchor * starts + (1 - anchor) * pooled)
    return np.array(means)


def reports(means, noise, rng):
    """As `observed`: step 0 is exact."""
    step, agent = np.indices(means.shape)
    noisy = means + noise * rng.standard_normal(means.shape) * (step > 0)
    return pd.DataFrame({"step": step.ravel(), "agent": agent.ravel(), "mean": noisy.ravel()})


def series(settings, truth, seed, names=("mean_belief", "spread")):
    with credence.run(settings | {"seed": seed}, set=truth, quiet=True) as result:
        return result.data[list(names)].isel(replicate=0).to_dataframe()[list(names)].reset_index()


def _talk_data(truth, rng):
    return reports(talk(rng.uniform(0.1, 0.9, 40), truth["social.self_weight"]), 0.05, rng)


def _series_data(settings):
    return lambda truth, rng: series(settings, truth, int(rng.integers(2, 2**31)))


def _flipping_data(truth, rng):
    agents = pd.DataFrame({"start": rng.uniform(0.1, 0.9, 40)})
    settings = FLIPPING | {"seed": int(rng.integers(2, 2**31)), "agents": agents}
    with credence.run(settings, set=truth | {"belief.mean.column": "start"}, quiet=True) as result:
        return reports(result.agents()["mean"].to_numpy()[0], 0.03, rng)


PROBLEMS = {
    "reports": (TALK, WEIGHT, _talk_data),
    "series": (
        LEARNING,
        BIAS | {"belief.strength": stats.loguniform(2, 200)},
        _series_data(LEARNING),
    ),
    "camps": (CAMPS, BIAS | {"social.confidence": stats.uniform(0.02, 0.4)}, _series_data(CAMPS)),
    "flipping": (FLIPPING, BIAS | WEIGHT, _flipping_data),
}


def trials(problem, count):
    """A row for each data set and key."""
    settings, priors, make_data = PROBLEMS[problem]
    rows = []
    for number in range(count):
        rng = np.random.default_rng([number, list(PROBLEMS).index(problem)])
        truth = {key: float(prior.rvs(random_state=rng)) for key, prior in priors.items()}
        observed, start = make_data(truth, rng), time.perf_counter()
        with warnings.catch_warnings(action="ignore"):
            fit = credence.fit(settings | {"seed": 2**31 + number}, priors, observed, quiet=True)
        with fit:
            rows += [
                {
                    "key": key,
                    "holds": low <= truth[key] <= high,
                    "width": priors[key].cdf(high) - priors[key].cdf(low),
                    "unidentified": not identified,
                    "implausible": not fit.plausible,
                    "seconds": time.perf_counter() - start,
                }
                for key, _, _, low, high, identified in fit.summary().itertuples()
            ]
    return pd.DataFrame(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("problems", nargs="*", default=list(PROBLEMS), metavar="PROBLEM")
    parser.add_argument("--data-sets", type=int, default=100)
    arguments = parser.parse_args()
    passed = True
    for problem in arguments.problems:
        figures = dict.fromkeys(["holds", "unidentified", "implausible"], "sum")
        figures |= dict.fromkeys(["width", "seconds"], "median")
        table = trials(problem, arguments.data_sets).groupby("key").agg(figures)
        print(f"{problem}, {arguments.data_sets} data sets; width is the prior's share")
        print(table.to_string(float_format="{:.3g}".format), flush=True)
        passed &= (table.holds >= 0.88 * arguments.data_sets).all()
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
