"""Claims for the tests are written in Python's syntax, with capitals for random variables."""

import ast
from fractions import Fraction

import pytest

OPERATORS = {
    ast.Add: "add", ast.Mult: "mul", ast.Div: "div", ast.Pow: "pow", ast.USub: "neg",
    ast.And: "and", ast.Or: "or", ast.Not: "not",
    ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge", ast.Eq: "eq", ast.NotEq: "ne",
}  # fmt: skip


def convert(node):
    match node:
        case ast.Constant(value):
            return ("num", Fraction(str(value)))
        case ast.Name("pi" | "e" | "true" | "false" as name):
            return (name,)
        case ast.Name(name):
            return ("rvar" if name.isupper() else "var", name)
        case ast.BinOp(left, ast.Sub(), right):
            return ("add", convert(left), ("neg", convert(right)))
        case ast.BinOp(left, op, right):
            return (OPERATORS[type(op)], convert(left), convert(right))
        case ast.UnaryOp(op, operand):
            return (OPERATORS[type(op)], convert(operand))
        case ast.BoolOp(op, parts):
            return (OPERATORS[type(op)], *map(convert, parts))
        case ast.Compare(first, ops, rest):
            sides = [convert(side) for side in (first, *rest)]
            links = [(OPERATORS[type(op)], *sides[i : i + 2]) for i, op in enumerate(ops)]
            return links[0] if len(links) == 1 else ("and", *links)
        case ast.Call(ast.Name(name), args):
            return (name, *map(convert, args))
        case ast.Subscript(ast.Name(name), inner):
            return (name, convert(inner))
    raise ValueError(ast.dump(node))


@pytest.fixture(scope="session")
def read():
    return lambda text: convert(ast.parse(text.strip(), mode="eval").body)
