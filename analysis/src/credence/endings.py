"""How each replicate ended, by the rules of `credence summary`, which needs no program here."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .conditions import VERDICTS
from .errors import NotRecorded, check_choice
from .hdf5 import read_rows

if TYPE_CHECKING:
    from .result import Result

MEASURES = (
    "error",
    "crowd_error",
    "spread",
    "mean_belief",
    "share_right",
    "clusters",
    "share_best",
)
SHARES = (*VERDICTS, "ever_correct", "stopped")
TIMES = ("steps_to_stop", "median_steps", "steps_to_correct")

NOBODY_IS_JUDGED = "nobody is judged; state outcome.tolerance, or use a measure such as error"
NO_CLUSTERS = "clusters are not measured; state outcome.resolution"
NEVER_WRONG = "only credences and choices are judged so; use a measure such as error"
CUT_OFF = "over 1% of replicates reached the step limit; raise steps, or use median_steps"
REASONS = {
    "correct": NOBODY_IS_JUDGED,
    "share_right": NOBODY_IS_JUDGED,
    "wrong": NEVER_WRONG,
    "undecided": NEVER_WRONG,
    "polarized": NO_CLUSTERS,
    "clusters": NO_CLUSTERS,
    "share_best": "it needs a bandit with outcome.choices_from",
    "ever_correct": 'it needs outcome.stop = "correct", and is for the whole population',
    "last_step": CUT_OFF,
    "steps_to_stop": CUT_OFF,
    "median_steps": "half of the replicates reached the step limit; raise steps",
    "steps_to_correct": 'it needs outcome.stop = true or "correct", is for the whole population, '
    "and lapses if over 1% reach the step limit",
}


def quantities_of(result: "Result") -> tuple[str, ...]:
    """The figures of the summary."""
    return (*SHARES, *MEASURES, *result.measures, *TIMES)


def not_recorded(result: "Result", quantity: str, group: str | None = None) -> NotRecorded:
    """Says why a quantity has no value in any of the conditions that were asked for."""
    is_time = quantity in (*TIMES, "stopped", "last_step")
    if is_time and not result.conditions.stops.any():
        reason = "it needs outcome.stop"
    elif not is_time and quantity != "ever_correct" and result.conditions.ends_unevenly.any():
        reason = (
            "replicates stop at different stages of learning; compare their times, or run without "
            "outcome.stop"
        )
    elif group is not None and quantity in VERDICTS and result.attrs["format_version"] == 1:
        reason = "Credence 0.1 gave groups no verdicts; run the study again"
    else:
        reason = REASONS.get(quantity, "no agent counts in these conditions")
    return NotRecorded(f"there is no {quantity}: {reason}")


class Endings:
    """Arrays by condition and replicate, for some conditions and their first `most` replicates."""

    def __init__(
        self, result: "Result", conditions: Any, group: str | None = None, most: int | None = None
    ) -> None:
        self.result, self.group, self.home = result, group, result.home(group)
        self.conditions, self.replicates = np.asarray(conditions), slice(most)
        self.last_step = self.read("last_step")
        self.failed = self.read("failed") == 1
        self.stopped = ~self.failed & (self.last_step < result.steps)
        #: Whether a replicate is in the figures: it did not fail, and the group has members.
        self.counts = ~self.failed & ~np.isnan(self.read(f"{self.home}mean_belief"))
        self.stop_at = self._by_condition(result.conditions.stop_at)
        self.uneven = self._by_condition(result.conditions.ends_unevenly)
        #: To the last step from the last event. It is too short for one that did not stop.
        self.times = self.last_step - self._by_condition(result.conditions.last_event)

    def _by_condition(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(values[self.conditions, None])

    def read(self, path: str) -> NDArray[Any]:
        """A variable, or the last step of a series. It is NaN if the file has none."""
        if not self.result.has(path):
            return np.full(self.last_step.shape, np.nan)
        dataset = self.result.root[path]
        return read_rows(dataset, self.conditions, (self.replicates, -1)[: dataset.ndim - 1])

    @cached_property
    def codes(self) -> NDArray[Any]:
        return np.asarray(np.nan_to_num(self.read(f"{self.home}outcome"), nan=-1), np.int8)

    def gives(self, verdict: str) -> NDArray[Any]:
        recorded = self.result.has(f"{self.home}outcome")
        return self._by_condition(self.result.conditions.gives[verdict] & recorded)

    def values(self, quantity: str) -> NDArray[Any]:
        """NaN where a replicate has no value. A share is 1 or 0."""
        check_choice("quantity", quantity, (*quantities_of(self.result), "last_step"))
        values, given = self._values(quantity)
        return np.where(self.counts & given, values, np.nan)

    def _values(self, quantity: str) -> tuple[Any, Any]:
        if quantity in VERDICTS:
            return self.codes == VERDICTS.index(quantity), self.gives(quantity) & ~self.uneven
        if quantity == "ever_correct":
            return self._is_correct(), self._stop_when_correct("correct")
        if quantity == "steps_to_correct":
            return self.times, self._stop_when_correct("final", "correct") & self._is_correct()
        if quantity in TIMES:
            return self.times, self.stopped
        if quantity == "stopped":
            return self.stopped, self.stop_at != ""
        if quantity == "last_step":
            return self.last_step, True
        if quantity == "crowd_error":
            return np.abs(self.read(f"{self.home}mean_belief") - self._truths()), ~self.uneven
        return self.read(f"{self.home}{quantity}"), ~self.uneven

    def _is_correct(self) -> NDArray[Any]:
        return np.asarray(self.codes == VERDICTS.index("correct"))

    def _stop_when_correct(self, *ways: str) -> NDArray[Any]:
        return np.isin(self.stop_at, ways) & (self.group is None)

    def _truths(self) -> NDArray[Any]:
        first, last = self._by_condition(self.result.root["truth"][()]), self.read("truth_by_step")
        return np.where(np.isnan(last), first, last)

    def cut_off(self, quantity: str) -> NDArray[Any]:
        """The replicates whose time is unknown, because they reached the step limit."""
        cut_off = self.counts & ~self.stopped & (self.stop_at != "")
        if quantity == "steps_to_correct":
            return np.asarray(cut_off & ~self._is_correct())
        return np.asarray(cut_off & (quantity in (*TIMES, "last_step")))

    def words(self) -> "pd.Categorical[str]":
        """The outcomes in one flat list. A replicate that misses the only verdict on offer gets a
        word too, since a count that passed over it would find all the rest correct."""
        passing = self._stop_when_correct("correct")
        final, is_correct = self.counts & ~self.uneven, self._is_correct()
        cases = {
            **{name: final & (self.codes == code) for code, name in enumerate(VERDICTS)},
            "not_correct": final & self.gives("correct"),
            "not_polarized": final & self.gives("polarized"),
            "ever_correct": self.counts & passing & is_correct,
            "never_correct": self.counts & passing,
            "failed": self.failed,
        }
        codes = np.select(list(cases.values()), range(len(cases)), -1).ravel()
        words = pd.Categorical.from_codes(codes, pd.Index(list(cases)))
        possible = {name for name in VERDICTS if (final & self.gives(name)).any()}
        unused = set(cases) - possible - set(words.unique())
        return words.remove_categories(pd.Index(sorted(unused)))

    def table(self) -> pd.DataFrame:
        """A row for each replicate, without the columns that none has."""
        result, count = self.result, self.last_step.shape[1]
        table = result.sweep.table.iloc[self.conditions.repeat(count)].reset_index()
        figures = {name: self.values(name) for name in (*MEASURES, *result.measures)}
        metrics = [name for name in result.root.get("metrics", ()) if name != "estimated"]
        columns: list[tuple[str, Any]] = [
            ("replicate", np.tile(np.arange(count), len(self.conditions))),
            *([("outcome", words)] if (words := self.words()).notna().any() else []),
            ("last_step", self.last_step.ravel()),
            *([("stopped", self.stopped.ravel())] if result.conditions.stops.any() else []),
            *((name, some.ravel()) for name, some in figures.items() if not np.isnan(some).all()),
            *((name, self.read(f"metrics/{name}").ravel()) for name in metrics),
        ]
        for name, values in columns:
            table[f"{name}_measured" if name in table else name] = values
        return table
