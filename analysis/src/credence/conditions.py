"""How each condition is judged and stopped. What differs between format versions ends here."""

from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from .hdf5 import read

VERDICTS = ("undecided", "correct", "wrong", "polarized")  # in the order of their codes
FIRST_CRITERION = (
    "Verdicts are those that Credence 0.1 recorded: outside grids and bandits they rest on "
    "outcome.tolerance, which was 0.01 unless stated."
)


class Conditions:
    """Each array has an entry for each condition."""

    def __init__(self, root: h5py.File) -> None:
        self.stops = read(root["stop"])
        self.events: dict[str, NDArray[np.int64]] = {}
        if root.attrs["format_version"] == 1:
            self.stop_at = np.where(self.stops, "final", "")
            self.gives = dict.fromkeys(VERDICTS, np.ones_like(self.stops))
            self.leads_with_verdicts = True
            self.criterion = np.full(len(self.stops), FIRST_CRITERION, object)
            self.ends_unevenly = np.zeros_like(self.stops)
        else:
            self.stop_at, verdicts = read(root["stop_at"]), read(root["verdicts"]).astype(str)
            self.gives = {name: np.char.find(verdicts, name) >= 0 for name in VERDICTS}
            self.leads_with_verdicts = set(read(root["judged_by"])) <= {"credence", "choice"}
            self.criterion = read(root["criterion"])
            self.ends_unevenly = read(root["ends_unevenly"]).astype(bool)
            self.events = {name: read(steps) for name, steps in root.get("events", {}).items()}
        self.last_event: NDArray[Any] = np.max([0 * self.stops, *self.events.values()], axis=0)

    def events_of(self, condition: int) -> dict[str, int]:
        """The step of each event, the earliest first."""
        steps = ((int(steps[condition]), name) for name, steps in self.events.items())
        return {name: step for step, name in sorted(steps) if step >= 0}
