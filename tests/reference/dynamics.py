"""The stages in which the truth moves, and agents forget and choose."""

from .state import KNOWN
from .ties import above, equal


def move_world(state, recorded):
    if "world.drift" in state.settings:
        state.moved_truths = [recorded["truth"]]
    elif "world.switch" in state.settings:
        value = state.settings["world.states"][int(recorded["state"])]
        state.moved_truths = value if isinstance(value, list) else [value]
        assert recorded["truth"] == max(state.moved_truths), f"truth at step {state.step}"


def faded(belief, prior, share):
    """Natural parameters that go back by a share are a weighted geometric mean with the prior."""
    return type(belief).geometric([share, 1 - share], [prior, belief])


def forget(state, recorded):
    state.beliefs = [
        [
            faded(belief, prior, agent["belief.forget"]) if agent.get("belief.forget") else belief
            for agent, belief, prior in zip(state.agents, beliefs, priors, strict=True)
        ]
        for beliefs, priors in zip(state.beliefs, state.priors, strict=True)
    ]


def favourites(state, i, latest):
    """The options of the highest value to a greedy agent, whose sources chose `latest`."""
    agent = state.agents[i]
    values = {arm: of_arm[i].mean for arm, of_arm in enumerate(state.beliefs)}
    if "world.known" in state.settings:
        values[KNOWN] = state.settings["world.known"]
    if state.step > 1 and state.conforms:
        for option in values:
            on_it = sum(latest[j] == option for j in agent.sources)
            values[option] += agent.get("choice.conformity", 0) * (2 * on_it - len(agent.sources))
    best = max(values.values())
    if KNOWN in values and not above(best, values[KNOWN]):
        return [KNOWN]
    return [option for option, value in values.items() if equal(value, best)]


def choose(state, recorded):
    """Checks the recorded choices. An agent without experiments chooses too, but off the record."""
    if state.kind != "bandit":
        return
    earlier, state.choices, state.preferred = state.choices, {}, {}
    sequential = state.settings.get("choice.order") != "simultaneous"
    for i, agent in enumerate(state.agents):
        choice = int(recorded["choice"][i])
        if not agent.active:
            assert choice == KNOWN, f"choice of {i} at step {state.step}"
            state.choices[i] = earlier.get(i)
            continue
        allowed = favourites(state, i, earlier | state.choices if sequential else earlier)
        if agent.get("choice.rule") == "thompson":
            allowed = [choice]
        if not agent.experiment_size:
            assert choice == KNOWN, f"choice of {i} at step {state.step}"
            choice = allowed[0]
        assert choice in allowed or not state.is_greedy(i), f"choice of {i} at step {state.step}"
        state.choices[i], state.preferred[i] = choice, choice if choice in allowed else allowed[0]
    if state.step >= state.settings.get("outcome.choices_from", float("inf")):
        marks = {i: state.choices[i] in state.best_options for i in state.preferred}
        state.marks = [*state.marks, marks]
