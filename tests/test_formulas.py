"""Formulas against NumPy, against the built-in rules, and against closed forms."""

import numpy as np
import pytest
from cases import BETA, COIN, MODELS, SOCIETIES, study, write_inputs
from formula_cases import check_with_numpy, random_models
from numpy.testing import assert_allclose
from results import datasets
from scipy import stats

RING = {"network.kind": "cycle", "network.agents": 8} | COIN | BETA


@pytest.mark.parametrize(("count", "replicates"), [(84, 1), (30, 2)])
def test_random_formulas_agree_with_numpy(program, count, replicates):
    check_with_numpy(program, random_models(count), 4, replicates)


def means_of(program, cases, steps=30):
    write_inputs(program)
    found = datasets(program.run(study(cases, steps, 3, variables=["mean"])))
    return [found[f"agents/{condition}/mean"] for condition in range(len(cases))]


def assert_pairs_agree(program, pairs):
    cases = {str(k): case for k, case in enumerate(case for pair in pairs for case in pair)}
    means = means_of(program, cases)
    for pair, ours, theirs in zip(pairs, means[::2], means[1::2], strict=True):
        assert_allclose(ours, theirs, rtol=1e-12, atol=1e-12, err_msg=str(pair[0]))


def test_built_in_rules_written_as_formulas(program):
    average = {"social.rule": "formula", "social.mean": "pooled(source.mean)"}
    near = {"social.trust": "abs(source.mean - mean) <= 0.13"}
    bounded = {"social.rule": "bounded-confidence", "social.confidence": 0.13}
    pairs = []
    for name in ["coin beta", "poisson gamma", "normal normal", "greedy beta"]:
        for model in (MODELS[f"{name} average"], MODELS[f"{name} anchored"]):
            for society in SOCIETIES.values():
                plain = model | society(model)
                pairs += [(plain | average, plain), (plain | average | near, plain | bounded)]
    assert_pairs_agree(program, pairs)


def test_formulas_that_change_nothing_under_every_rule(program):
    pairs = []
    for model in MODELS.values():
        rule = model["social.rule"]
        if rule == "none" or model.get("choice.rule") == "thompson":
            continue
        for society in ("loops", "complete-groups"):
            plain = model | SOCIETIES[society](model)
            neutral = {"social.speak": "step > 0"}
            if rule not in ("multiplicative", "multiplicative-odds", "mistrust"):
                neutral["social.trust"] = "1" if rule == "evidence" else "3 + degree"
            pairs.append((plain | neutral, plain))
    assert_pairs_agree(program, pairs)


def test_where_nobody_speaks_each_learns_alone(program):
    alone = {"network.kind": "empty"}
    models = [model | {"network.kind": "wheel", "network.agents": 6} for model in MODELS.values()]
    models = [model for model in models if model["social.rule"] != "none"]
    assert_pairs_agree(program, [(m | {"social.speak": "0"}, m | alone) for m in models])


def test_a_greedy_choice_written_as_a_formula(program):
    greedy = MODELS["greedy beta evidence"] | {"network.kind": "cycle", "network.agents": 6}
    assert_pairs_agree(
        program, [(greedy | {"choice.rule": "formula", "choice.value": "mean"}, greedy)]
    )


def test_the_names_of_other_families(program):
    worlds = {"poisson gamma": "shape / rate", "normal normal": "mean", "coin grid": "credence"}
    cases = {
        name: MODELS[f"{name} evidence"]
        | {"network.kind": "cycle", "network.agents": 5}
        | {"memory.belief.next": formula, "memory.seen.next": "observed"}
        for name, formula in worlds.items()
    }
    variables = ["mean", "credence", "observed", "belief", "seen"]
    found = datasets(program.run(study(cases, 3, variables=variables)))
    for condition in range(3):
        agents = f"agents/{condition}/"
        before = found[agents + "credence"][..., -1] if condition == 2 else found[agents + "mean"]
        assert_allclose(found[agents + "belief"][:, 1:], before[:, :-1], rtol=1e-14)
        assert (found[agents + "seen"] == found[agents + "observed"]).all()


def test_each_draw_has_its_own_stream(program):
    formulas = {
        "a": "uniform()",
        "b": "uniform()",
        "gap": "(uniform() - uniform() + 1) / 2",
        "z": "normal()",
        "top": "most(uniform())",
        "total": "sum(normal()) / sqrt(7)",
    }
    laws = [
        stats.uniform,
        stats.uniform,
        stats.triang(0.5),
        stats.norm,
        stats.beta(7, 1),
        stats.norm,
    ]
    settings = MODELS["greedy beta evidence"] | {"network.kind": "complete", "network.agents": 7}
    settings |= {f"memory.{name}.next": formula for name, formula in formulas.items()}
    found = datasets(program.run(study({"one": settings}, 20, 20, variables=list(formulas))))
    draws = np.array([found[f"agents/0/{name}"][:, 1:].ravel() for name in formulas])
    assert len(np.unique(draws)) > 0.999 * draws.size
    assert np.abs(np.corrcoef(draws) - np.eye(len(draws))).max() < 0.05
    for sample, law in zip(draws, laws, strict=True):
        assert stats.kstest(sample, law.cdf).pvalue > 1e-3


def test_parameters_and_agent_values_are_recorded(program):
    settings = RING | {
        "parameters.a": {"uniform": [1, 2]},
        "parameters.A": 5,
        "world.flips": {"uniform": [1, 9]},
        "memory.product.next": "a * A * size",
    }
    variables = ["a", "A", "product", "world.flips"]
    found = datasets(program.run(study({"one": settings}, 2, variables=variables)))
    a, big, product, flips = (found[f"agents/0/{name}"][0, -1] for name in variables)
    assert len(set(a)) == 8 and (big == 5).all()
    assert_allclose(product, a * big * flips)


@pytest.mark.parametrize("agents", [2, 9, 63, 64, 70])
def test_the_median_of_few_and_of_many(program, agents):
    settings = RING | {"network.kind": "complete", "network.agents": agents}
    settings |= {"measures.middle": "median(source.mean)"}
    found = datasets(program.run(study({"one": settings}, 1, 9, variables=["mean"])))
    assert_allclose(found["middle"][0, :, 0], np.median(found["agents/0/mean"][:, 0], axis=-1))


def test_those_who_trust_nobody_else_keep_every_bit(program):
    alone = RING | {"social.rule": "none"}
    means = means_of(
        program, {"alone": alone} | {t: RING | {"social.trust": t} for t in ("own / 3", "0")}
    )
    assert (means[0] == means[1]).all() and (means[0] == means[2]).all()


def test_the_networks_of_a_sweep_are_not_mixed_up(program):
    trusting = RING | {"social.trust": "1 + 0 * (source.mean - mean)"}
    kinds = [{"network.kind": kind} for kind in ("cycle", "star", "wheel")]
    cases = [model | kind for model in (trusting, RING) for kind in kinds]
    found = datasets(program.run(study({str(k): case for k, case in enumerate(cases)}, 5, 40)))
    assert_allclose(found["error"][:3], found["error"][3:], rtol=1e-12)


def test_weights_that_a_formula_reads_are_not_called_ignored(program):
    edges = program.write("source,target,weight\na,b,2\nb,c,3\n", "edges.csv")
    settings = COIN | {"network.file": str(edges), "social.rule": "evidence"}
    for trust, is_noted in [("1", True), ("weight", False)]:
        file = program.write(settings | {"social.trust": trust})
        assert ("ignores them" in program("run", file, "--overwrite").stderr) == is_noted


def test_trust_that_is_nearly_nothing_still_weighs(program):
    assert_pairs_agree(program, [(RING | {"social.trust": "1e-320 * 2"}, RING)])
