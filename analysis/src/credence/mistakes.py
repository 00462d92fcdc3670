"""Mistakes that are easy to make in a dict, and that the program can describe only as a file's."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from .settings import dotted

NAMED_TABLES = {"events": '{"scandal": {"step": 50, ...}}', "groups": '{"zealots": {"count": 2}}'}


def reworded(message: str, settings: Any) -> str:
    """The program's message, or a better one where the dict shows the cause."""
    if not isinstance(settings, Mapping):
        return message
    for section, example in NAMED_TABLES.items():
        if isinstance(settings.get(section), list) and message.startswith(f"settings: {section} "):
            return f"{section} is a list; it must be a dict by name, as in {example}"
    if twice := re.match(r"settings: (\S+) is already set at settings", message):
        return f"settings has {twice[1]} twice; to replace a value, pass set={{{twice[1]!r}: ...}}"
    values = dotted(settings)
    for key, value in values.items():
        if isinstance(value, pd.Series) and message.startswith(f"settings: {key} must be"):
            return (
                f"{key} is a Series; to give each agent its own value, make that a column of the "
                'DataFrame agents, and write {"column": NAME}'
            )
    agents = values.get("agents", values.get("agents.file"))
    is_numbered = isinstance(agents, pd.DataFrame) and isinstance(agents.index, pd.RangeIndex)
    if is_numbered and message.startswith("agents: the network has no agent '0'"):
        return (
            "the index of agents numbers its rows from 0, and the network has no agent 0; put the "
            "agents' names into the index, as with set_index"
        )
    return message
