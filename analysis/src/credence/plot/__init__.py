"""Plots. Each draws on `ax`, or on a new figure, and returns the axes.

A plot reads only a sample of a large result, and says so under its frame.
"""

from .agents import choices, densities, trajectories
from .designs import against_key, sobol_indices
from .fits import fit_joint, fit_posterior, fit_series, fit_values
from .inference import history, intervals, posteriors, predictive
from .measures import against_measure
from .networks import animate, network
from .series import by_step, groups, stopping
from .sweeps import heatmap, outcome, pooling, shares

__all__ = [
    "against_key",
    "against_measure",
    "animate",
    "by_step",
    "choices",
    "densities",
    "fit_joint",
    "fit_posterior",
    "fit_series",
    "fit_values",
    "groups",
    "heatmap",
    "history",
    "intervals",
    "network",
    "outcome",
    "pooling",
    "posteriors",
    "predictive",
    "shares",
    "sobol_indices",
    "stopping",
    "trajectories",
]
