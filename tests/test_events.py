"""Events, agents who join and leave, and groups with rules of their own."""

from event_cases import ALONE, random_cases
from reference.check import check


def test_each_alone_agrees_with_the_reference(program):
    check(program, ALONE, steps=7, replicates=2)


def test_random_combinations_agree_with_the_reference(program):
    check(program, random_cases(50, seed=1, steps=6), steps=6)
