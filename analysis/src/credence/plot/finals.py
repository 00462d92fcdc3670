"""A figure of the summary, as the plots of a study's outcomes need it."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ..endings import SHARES, TIMES, not_recorded
from ..result import Result
from . import style


class Finals:
    """Without a `quantity`: the first of correct, ever_correct, error and median_steps there is."""

    def __init__(self, result: Result, quantity: str | None, group: str | None) -> None:
        usual = ("correct", "ever_correct", "error", "median_steps")
        given = (name for name in usual if not np.isnan(result.estimates(name, group)[0]).all())
        self.result, self.group, self.quantity = result, group, quantity or next(given, "error")
        is_final = self.quantity not in (*SHARES, *TIMES, "share_best")
        self.name = "final " * is_final + style.name_of(self.quantity, group)
        if self.quantity in TIMES and result.conditions.last_event.any():
            self.name += ", from the last event"

    def estimates(self, conditions: NDArray[Any]) -> NDArray[Any]:
        """The conditions' values, the low ends of their intervals, and the high ends."""
        estimates = self.result.estimates(self.quantity, self.group)[:, conditions]
        if np.isnan(estimates[0]).all():
            raise not_recorded(self.result, self.quantity, self.group)
        return estimates

    def need_log_scale(self, values: NDArray[Any]) -> bool:
        can_have_one = style.is_size(self.quantity) or self.quantity in self.result.measures
        return can_have_one and style.spans_decades(values)

    def remarks(self, conditions: NDArray[Any]) -> list[str]:
        """Why values are missing, lest a gap be read as nothing having happened."""
        result, remarks = self.result, []
        missing = np.isnan(self.estimates(conditions)[0])
        cut_off = result.estimates("stopped", self.group)[0, conditions] < 0.99
        if self.quantity in TIMES and (slow := np.sum(missing & cut_off)):
            remarks.append(
                f"no value for {slow} of {missing.size} conditions: too slow for the step limit"
            )
            missing &= ~cut_off
        if missing.any():
            remarks.append(f"{missing.sum()} of {missing.size} conditions give no such figure")
        if result.has("failed") and (
            failed := result.summary().failed.to_numpy()[conditions].sum()
        ):
            remarks.append(f"without {failed:,} failed replicates")
        return remarks


def scale_to_fit(ax: Axes, axis: Axis, values: NDArray[Any]) -> None:
    """Logarithmic for values that would otherwise crowd at the low end."""
    if crowd_at_the_low_end(values):
        style.log_scale(ax, axis)
    elif values.dtype.kind == "i":
        axis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))


def crowd_at_the_low_end(values: NDArray[Any]) -> bool:
    return style.spans_decades(values, 15) and bool(np.nanmedian(values) < 0.35 * np.nanmax(values))
