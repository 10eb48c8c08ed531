"""Mutants of a function, and inputs on which to see whether one behaves differently."""

import ast
import copy

import numpy as np
import torch
from torch import nn

OPERATORS = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult, ast.Pow: ast.Mult,
    ast.FloorDiv: ast.Mod, ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd,
    ast.Gt: ast.Lt, ast.Lt: ast.LtE, ast.GtE: ast.Gt, ast.Eq: ast.NotEq,
}  # fmt: skip
NAMES = {
    "sum": "mean", "mean": "sum", "argmin": "argmax", "max": "min", "minimum": "maximum",
    "maximum": "minimum", "cos": "sin", "sin": "cos", "zeros": "ones", "log2": "log",
    "log10": "log", "all": "any", "square": "abs", "ReLU": "Identity", "Sigmoid": "Tanh",
    "hsplit": "vsplit", "flatten": "ravel", "softmax": "log_softmax",
}  # fmt: skip


def variants(node):
    """What may take a node's place."""

    def changed(**fields):
        return type(node)(**dict(ast.iter_fields(node)) | fields)

    match node:
        case ast.BinOp(left, op, right):
            yield from (left, right, changed(left=right, right=left))
            if type(op) in OPERATORS:
                yield changed(op=OPERATORS[type(op)]())
        case ast.AugAssign(op=op):
            yield changed(op=OPERATORS[type(op)]())
        case ast.Compare(ops=[op]) if type(op) in OPERATORS:
            yield changed(ops=[OPERATORS[type(op)]()])
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Attribute(attr=name) if name in NAMES:
            yield changed(attr=NAMES[name])
        case ast.Call(func=ast.Attribute(value=value), args=[], keywords=[]):
            yield value
        case ast.Call(args=[first, second, *rest]):
            yield changed(args=[second, first, *rest])
        case ast.Expr(ast.Call()):
            yield ast.Pass()


def mutants(function):
    """The source of each function that differs from this one in one place of its body."""
    sources = set()
    for place, node in enumerate(ast.walk(function)):
        for variant in [] if node in function.args.defaults else variants(node):
            tree = copy.deepcopy(function)
            target = list(ast.walk(tree))[place]

            class Replace(ast.NodeTransformer):
                def visit(self, own, target=target, variant=variant):
                    return variant if own is target else self.generic_visit(own)

            sources.add(ast.unparse(ast.fix_missing_locations(Replace().visit(tree))))
    return sorted(sources - {ast.unparse(function)})


def as_numbers(result):
    if isinstance(result, nn.Module):
        result = result(torch.linspace(-3, 3, 40).view(2, 20))
    if isinstance(result, tuple):
        result = np.concatenate([[len(result[0])], *result])
    return np.array(result.detach().numpy() if torch.is_tensor(result) else result, float)


def is_same(results, others):
    return all(
        one.shape == other.shape and np.allclose(one, other, atol=1e-5)
        for one, other in zip(results, others, strict=True)
    )


def pixels(random, *shape):
    return random.integers(256, size=shape, dtype=np.uint8)


def tensors(random, *shapes):
    return [torch.tensor(random.normal(size=shape)).float() for shape in shapes]


def sparse_shares(random, count):
    return random.dirichlet(np.full(9, 0.3), count).round(2)


def some_labels(random):
    return torch.tensor(random.integers(5, size=9))


def network_and_batch(random):
    network = nn.Linear(4, 3)
    optimiser = torch.optim.SGD(network.parameters(), 0.3)
    return network, optimiser, *tensors(random, (6, 4), (6, 3))


def faint_classes(random):
    labels = random.integers(3, size=80)
    return random.normal(100, 20, (80, 16, 16)) + 2 * labels[:, None, None], labels, random


INPUTS = {
    "respond": lambda r: (r.random((9, 12)), r.normal(size=(5, 5))),
    "pack_bits": lambda r: (r.normal(size=(6, 4, 7)).round(1),),
    "code_histogram": lambda r: (r.integers(9, size=(6, 4)), 5),
    "cut_out": lambda r: (r.random((9, 12)), 4, r),
    "turn": lambda r: (r.random((15, 15)), r.uniform(-180, 180)),
    "nearest_label": lambda r: (sparse_shares(r, 1)[0], sparse_shares(r, 60), np.arange(60)),
    "histogram": lambda r: (pixels(r, 7, 9),),
    "equalising_table": lambda r: (r.integers(30, size=256),),
    "clip": lambda r: (r.geometric(0.1, 40), 1.7),
    "tile_tables": lambda r: (pixels(r, 24, 36), 3, 2.5),
    "blend": lambda r: (pixels(r, 12, 21), r.uniform(0, 255, (3, 3, 256))),
    "clahe": lambda r: (pixels(r, 24, 36), 3, 2.5),
    "attention_weights": lambda r: tensors(r, (4, 6, 3), (3,)),
    "pool": lambda r: tensors(r, (4, 6, 3), (4, 6)),
    "cosines": lambda r: tensors(r, (6, 3), (4, 3)),
    "margin_loss": lambda r: (*tensors(r, (9, 5)), some_labels(r), 3.5, 0.3),
    "centre_loss": lambda r: (*tensors(r, (9, 3)), some_labels(r), *tensors(r, (5, 3))),
    "highest_probability": lambda r: (int(r.integers(2, 20)), r.uniform(1, 4)),
    "psnr": lambda r: r.random((2, 4, 7)),
    "make_autoencoder": lambda r: (20, 4),
    "train_step": network_and_batch,
    "look_up": lambda r: (r.random((9, 5)), r.random((14, 5)), r.random((14, 2))),
    "bits_carried": lambda r: (r.geometric(0.5, 90) - 1, r.geometric(0.4, 90) - 1),
    "hide_bits": lambda r: (pixels(r, 5, 8), pixels(r, 23) % 2),
    "control_score": lambda r: (lambda x, y, rng: x @ y, r.random(9), np.arange(9), r, 4),
    "likeness": lambda r: (r.random((4, 5, 7)), r.random((6, 5, 7))),
    "best_likeness": lambda r: (r.random((4, 5, 5)), r.random((6, 5, 5))),
    "group_twins": lambda r: (np.corrcoef(r.normal(size=(25, 4))), 0.85),
    "join_patients": lambda r: (r.integers(40, size=30), r.integers(-5, 20, 30).clip(-1)),
    "split_groups": lambda r: (r.integers(25, size=70), 0.3, r),
    "honest_pipeline": faint_classes,
}
