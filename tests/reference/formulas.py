"""Formulas in NumPy, read by Python's own parser.

A value of agents is a column [listener, 1], and one of links a matrix [listener, source].
"""

import ast
import functools
import re

import numpy as np
from scipy.special import expit, logit


def at_most(a, b):
    size = np.maximum(abs(a), abs(b))
    return a <= b + 1e-12 * np.where(np.isinf(size), 0, size)


def flag(test):
    """1 or 0, and NaN if an argument is."""
    return lambda *values: np.where(np.isnan(sum(map(abs, values))), np.nan, test(*values))


OPERATORS = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, np.power(a, b)),
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.LtE: flag(at_most),
    ast.GtE: flag(lambda a, b: at_most(b, a)),
    ast.Lt: flag(lambda a, b: ~at_most(b, a)),
    ast.Gt: flag(lambda a, b: ~at_most(a, b)),
    ast.Eq: flag(lambda a, b: at_most(a, b) & at_most(b, a)),
    ast.NotEq: flag(lambda a, b: ~(at_most(a, b) & at_most(b, a))),
    ast.And: flag(np.logical_and),
    ast.Or: flag(np.logical_or),
    ast.Not: flag(np.logical_not),
}
FUNCTIONS = {
    "where": lambda c, a, b: np.where(np.isnan(c), np.nan, np.where(c != 0, a, b)),
    "min": lambda *values: functools.reduce(np.minimum, values),
    "max": lambda *values: functools.reduce(np.maximum, values),
    "abs": np.abs,
    "floor": np.floor,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "logit": logit,
    "logistic": expit,
}
AGGREGATES = {"sum": np.sum, "least": np.min, "most": np.max, "median": np.median}


class Evaluator:
    """`heard` and `weights` are matrices of links. Each row of `weights` sums to 1."""

    def __init__(self, names, groups=("rest",), heard=None, weights=None):
        self.names, self.groups, self.heard, self.weights = names, groups, heard, weights

    def __call__(self, text):
        python = re.sub(r"\bif\b", "where", text).replace("^", "**")
        with np.errstate(all="ignore"):
            return self.value(ast.parse(f"({python})", mode="eval").body)

    def value(self, node):
        match node:
            case ast.Constant(str(name)):
                return np.float64(self.groups.index(name))
            case ast.Constant(number):
                return np.float64(number)
            case ast.Name(name):
                return np.asarray(self.names[name], float)
            case ast.Attribute(ast.Name("source"), name):
                return np.asarray(self.names[name], float).T
            case ast.UnaryOp(op, x):
                return OPERATORS[type(op)](self.value(x))
            case ast.BinOp(a, op, b) | ast.Compare(a, [op], [b]):
                return OPERATORS[type(op)](self.value(a), self.value(b))
            case ast.BoolOp(op, values):
                return functools.reduce(OPERATORS[type(op)], map(self.value, values))
            case ast.Call(ast.Name(name), arguments) if name in FUNCTIONS:
                return FUNCTIONS[name](*map(self.value, arguments))
            case ast.Call(ast.Name(name), [argument]):
                return self.aggregate(name, np.broadcast_to(self.value(argument), self.heard.shape))
        raise SyntaxError(ast.dump(node))

    def aggregate(self, name, by_link):
        if name == "pooled":
            return np.where(self.weights > 0, self.weights * by_link, 0).sum(1, keepdims=True)
        rows = zip(by_link, self.heard, strict=True)
        return np.array([[AGGREGATES[name](row[heard])] for row, heard in rows])
