"""The mechanical faults: each is one small change to one expression or statement."""

import ast
from copy import copy

_OPERATORS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}
_COMPARISONS = {
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
}
_OPPOSITE_PAIRS = [
    ("min", "max"),
    ("argmin", "argmax"),
    ("minimum", "maximum"),
    ("any", "all"),
    ("sum", "mean"),
    ("floor", "ceil"),
    ("train", "test"),
    ("train_labels", "test_labels"),
]
_OPPOSITES = dict(_OPPOSITE_PAIRS) | {second: first for first, second in _OPPOSITE_PAIRS}


def mutations_of(node):
    """Yield each node that could stand in this one's place by mistake."""
    match node:
        case ast.BinOp(op=ast.MatMult()):
            yield _changed(node, left=node.right, right=node.left)
        case ast.BinOp(op=op) | ast.AugAssign(op=op) if type(op) in _OPERATORS:
            yield _changed(node, op=_OPERATORS[type(op)]())
        case ast.BinOp(op=ast.Pow()):
            yield node.left
        case ast.UnaryOp():
            yield node.operand
        case ast.BoolOp(op=op):
            yield _changed(node, op=ast.Or() if isinstance(op, ast.And) else ast.And())
        case ast.Compare(ops=[op]):
            for other in _COMPARISONS.get(type(op), ()):
                yield _changed(node, ops=[other()])
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):  # an index, an axis or a count
            yield ast.Constant(value - 1 if value else 1)
        case ast.Attribute(attr="T", ctx=ast.Load()):
            yield node.value
        case ast.Attribute(attr=name, ctx=ast.Load()) if name in _OPPOSITES:
            yield _changed(node, attr=_OPPOSITES[name])
        case ast.Name(id="min" | "max" as name):
            yield _changed(node, id=_OPPOSITES[name])
        case ast.Call(args=[ast.Name() as first, ast.Name() as second, *others]):
            yield _changed(node, args=[second, first, *others])
        case ast.Assign(targets=[ast.Subscript()]) | ast.Expr(value=ast.Call()):
            yield ast.Pass()


def _changed(node, **fields):
    changed = copy(node)
    vars(changed).update(fields)
    return changed
