"""What a reader must know of a model before its figures: what changes in it, and its formulas."""

import re
from collections.abc import Iterator
from typing import Any

from ..plot import style
from ..result import Result
from .page import MOST_ROWS, definitions, paragraph

FORMULA = re.compile(
    r"(groups\.[^.]+\.)?(social\.(speak|trust|mean)|choice\.value|links\.drop)"
    r"|memory\.[^.]+\.(start|next)|measures\.[^.]+"
)


def truth_wanders(result: Result) -> bool:
    """Whether each replicate's truth has a path of its own, so that their average shows nothing."""
    sweep = result.sweep
    keys = (*sweep.table.columns, *sweep.shared_settings())
    return result.has("truth_by_step") and any(
        key.endswith(("world.drift", "world.switch")) for key in keys
    )


def model_section(result: Result) -> str:
    settings = result.sweep.shared_settings()
    formulas = ((key, text) for key, text in settings.items() if FORMULA.fullmatch(key))
    entries = [*_events(result, settings), *formulas]
    notes = []
    if truth_wanders(result):
        notes.append(
            "The truth moves by chance, and each replicate has its own path. A final figure is "
            "against the truth of the last step, and says nothing of the steps before."
        )
    if result.conditions.events:
        notes.append("Final figures describe the model as its events have left it.")
    if len(entries) > MOST_ROWS:
        notes.append(f"These are the first {MOST_ROWS} of {len(entries):,} entries.")
    return definitions(dict(entries[:MOST_ROWS])) + paragraph(" ".join(notes)) * bool(notes)


def _events(result: Result, settings: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each with its step and what it sets, the earliest first."""
    events = {name: steps[steps >= 0] for name, steps in result.conditions.events.items()}
    values = {key: f"= {style.text_of(value)}" for key, value in settings.items()}
    values |= dict.fromkeys(result.sweep.table.columns, "by condition")
    for name, steps in sorted(events.items(), key=lambda event: event[1].min()):
        first, last, prefix = steps.min(), steps.max(), f"events.{name}."
        when = f"At step {first:,}" + f" to {last:,}, by condition" * int(last > first)
        changes = [
            f"{key.removeprefix(prefix)} {value}"
            for key, value in values.items()
            if key.startswith(prefix) and key != f"{prefix}step"
        ]
        yield f"events.{name}", when + f": {', '.join(changes)}" * bool(changes)
