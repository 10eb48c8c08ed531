"""The labs' checks: right answers pass, wrong ones fail, and so do mutants of the solutions."""

import ast
import copy
import re
import runpy
from functools import cache
from pathlib import Path

import nbformat
import numpy as np
import pytest
import torch

from secondlook.labs.checking import Lab
from secondlook.labs.student import SOLUTIONS

LABS = {path.stem[2:]: path for path in sorted(SOLUTIONS.glob("*.ipynb"))}
LAB_OF = {name: lab for lab in LABS for name in Lab(lab).exercises}
mutation = runpy.run_path(Path(__file__).with_name("mutation.py"))


@cache
def solutions(lab):
    """The lab's imports and functions, and each function's syntax tree by name."""
    cells = nbformat.read(LABS[lab], as_version=4).cells[1:]
    nodes = [n for cell in cells if cell.cell_type == "code" for n in ast.parse(cell.source).body]
    kept = [own for own in nodes if isinstance(own, ast.Import | ast.ImportFrom | ast.FunctionDef)]
    exec(compile(ast.Module(kept, []), lab, "exec"), names := {})
    return names, {own.name: own for own in kept if isinstance(own, ast.FunctionDef)}


def defined(name, source):
    exec(source, names := dict(solutions(LAB_OF[name])[0]))
    return names[name]


def problem(name, answer):
    return Lab(LAB_OF[name]).problem(name, answer)


@pytest.mark.parametrize("style", ["loops", "libraries"])
@pytest.mark.parametrize("name", LAB_OF)
def test_another_right_answer_passes(name, style):
    answers = runpy.run_path(Path(__file__).parent / "answers" / f"{style}.py")
    assert problem(name, answers[name]) is None


@pytest.mark.parametrize(
    ("name", "right", "wrong", "hint"),
    [
        ("cut_out", "image.copy()", "np.ones_like(image)", "stay as it was"),
        ("cut_out", "top, left = rng", "size = 3; top, left = rng", "2×2 square"),
        ("nearest_label", "(known - query) ** 2", "abs(known - query)", "formula"),
        ("turn", "np.radians(degrees)", "np.radians(abs(degrees))", "-71°"),
        ("pack_bits", "responses > 0", "responses > 0.5", "however small"),
        (
            "respond",
            "np.roll(image, (reach - row, reach - column), (0, 1))",
            "np.roll(np.pad(image, [(reach, reach), (0, 0)]), (reach - row, reach - column), "
            "(0, 1))[reach:-reach]",
            "rows and the columns",
        ),
        (
            "blend",
            "return np.maximum(0, 1 - np.abs(places - centres[:, None]))",
            "places = np.where(places % 1, places // 1 + 1 - places % 1, places); "
            "return np.maximum(0, 1 - np.abs(places - centres[:, None]))",
            "which tile gets 75%",
        ),
        ("equalising_table", "return 255 * np.cumsum(counts) / np.sum(counts)",
         "return np.round(255 * np.cumsum(counts) / np.sum(counts))", "Do not round"),
        ("tile_tables", "histogram(tile)", "histogram(tile[:-1, :-1])", "Check the edges"),
        ("margin_loss", "nn.functional.one_hot(labels, cosines.shape[1])",
         "torch.eye(*cosines.shape)", "random tensors"),
        ("margin_loss", "handicap = margin * nn.functional.one_hot(labels, cosines.shape[1])",
         "handicap = 0 * cosines; handicap[labels, range(len(labels))] = margin", "IndexError"),
        ("centre_loss", "features - centres[labels]", "features[labels] - centres[labels]",
         "random tensors"),
        ("make_autoencoder", "nn.Sigmoid()", "nn.Softmax(1)", "black or white"),
        ("make_autoencoder", "nn.ReLU(), nn.Linear(64, pixels))\n    return nn.Sequential(encoder, "
         "decoder.append(nn.Sigmoid()))", "nn.Linear(64, pixels))\n    return nn.Sequential("
         "encoder, decoder.append(nn.Hardtanh(0, 1)))", "needs a ReLU"),
        ("look_up", "((images[:, None] - keys[None]) ** 2).sum(axis=2)",
         "(images[:, None] - keys[None]).sum(axis=2) ** 2", "Square each difference"),
        ("psnr", "output - target", "output + target", "random pictures"),
        ("bits_carried", "joint.sum(axis=1)", "np.full(len(joint), 1 / len(joint))", "commoner"),
        ("split_groups", "rng.permutation(np.unique(groups))",
         "rng.choice(np.unique(groups), len(set(groups)))", "drawn twice"),
        ("group_twins", "_, group_numbers = connected_components(alike > limit, directed=False)",
         "group_numbers = np.arange(len(alike))\n    for row, near in enumerate(alike > limit):\n"
         "        group_numbers[near] = group_numbers[row]", "long chain"),
        ("control_score", "range(repeats)", "range(3)", "`repeats` times"),
        ("honest_pipeline", "group_twins(likeness(images, images), 0.98)",
         "np.arange(len(images))", "files repeat"),
        ("honest_pipeline", "chosen, known, untouched",
         "chosen, np.r_[known, untouched], untouched", "on noise with"),
        ("respond", "(reach - row, reach - column)", "(row - reach, column - reach)", "mirrored"),
        ("pack_bits", "[::-1]", "", "highest bit"),
        ("clip", " + np.mean(counts - capped)", "", "Share it out"),
        ("cosines", "unit(features) @ unit(centres).T", "features @ centres.T", "dot products"),
        ("psnr", "log10", "log", "base 10"),
        ("likeness", " - stack.mean(axis=(1, 2), keepdims=True)", "", "mean off"),
        ("cut_out", "return masked", "masked", "Is `return` missing"),
        ("histogram", "return np.bincount(image.ravel(), minlength=256)",
         "return np.histogram(image, range(257))", "returned a tuple"),
        ("hide_bits", "cover.flatten()", "cover.ravel()", "Work on a copy"),
        ("psnr", "output, target", "output", "TypeError"),
    ],
)  # fmt: skip
def test_a_wrong_answer_fails_with_a_hint(name, right, wrong, hint):
    source = ast.unparse(solutions(LAB_OF[name])[1][name])
    assert right in source
    assert re.search(re.escape(hint), problem(name, defined(name, source.replace(right, wrong))))


def behaviour(answer, name):
    """What a function does on inputs that the checks know nothing of. None if it stops."""
    results = []
    for seed in range(8):
        torch.manual_seed(seed)
        arguments = mutation["INPUTS"][name](np.random.default_rng(1000 + seed))
        try:
            results.append(mutation["as_numbers"](answer(*copy.deepcopy(arguments))))
        except Exception:
            return None
    return results


@pytest.mark.filterwarnings("ignore")
def test_the_checks_catch_mutants_of_the_solutions():
    changed, stopping, missed = 0, 0, []
    for name, lab in LAB_OF.items():
        names, trees = solutions(lab)
        usual = behaviour(names[name], name)
        assert usual is not None, name
        for source in mutation["mutants"](trees[name]):
            results = behaviour(mutant := defined(name, source), name)
            if results is None or not mutation["is_same"](results, usual):
                changed, stopping = changed + 1, stopping + (results is None)
                if problem(name, mutant) is None:
                    missed.append(source)
    # Those that stop with an error are too easy to count.
    print(f"Caught {changed - len(missed)} of {changed} mutants; {stopping} stop with an error.")
    assert changed - stopping > 300
    assert len(missed) <= 0.05 * (changed - stopping), "\n\n".join(missed)
