"""Who is in which group. Groups must be given by `names`, since the reference draws nothing."""

SELECTION = {"names", "counted", "exclusive"}


def groups(settings):
    """The keys of each group, without their prefix."""
    found = {}
    for key, value in settings.items():
        if key.startswith("groups."):
            _, group, own_key = key.split(".", 2)
            found.setdefault(group, {})[own_key] = value
    return found


def is_exclusive(keys):
    overrides = keys.keys() - SELECTION
    return bool(overrides) or not keys.get("counted", True) or keys.get("exclusive", False)


def overrides_for(agent, settings):
    """The keys of the exclusive group that an agent is in, if any."""
    exclusive = filter(is_exclusive, groups(settings).values())
    return next((keys for keys in exclusive if agent in keys["names"]), {})


def members(settings, agents):
    """The members of every group that has some."""
    found = {name: keys["names"] for name, keys in groups(settings).items()}
    if any(map(is_exclusive, groups(settings).values())):
        found["rest"] = [i for i in range(agents) if not overrides_for(i, settings)]
    return {name: who for name, who in found.items() if who}
