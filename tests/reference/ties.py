"""Values that are equal but for rounding are equal."""

ROUNDING = 1e-12


def within(a, b, distance):
    return abs(a - b) <= distance + ROUNDING * max(abs(a), abs(b))


def equal(a, b):
    return within(a, b, 0)


def above(a, b):
    return a > b and not equal(a, b)
