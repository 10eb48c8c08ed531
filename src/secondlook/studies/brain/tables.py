"""The chapter's tables of results, from predictions. Models come in the paper's order."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix

from secondlook.evaluation import per_class
from secondlook.evaluation.intervals import NOT_RUN, Estimate
from secondlook.evaluation.metrics import accuracies, accuracy, accuracy_gain, share
from secondlook.evaluation.predictions import where, with_numbers
from secondlook.report.tables import with_interval, with_short_interval
from secondlook.runs.experiments.results import Results
from secondlook.studies.brain import published
from secondlook.studies.brain.architectures import PRETRAINED, SSDHR
from secondlook.studies.brain.plan import (
    DESIGN_FOLDS,
    LADDER,
    OFFICIAL,
    PATIENTS,
    SHUFFLED,
    TWINS,
)
from secondlook.studies.brain.tumours import VERSIONS

HEADINGS = {"f1": "F1", "auc": "AUC"}
_RELATIVE = {model.name: model.relative.name for model in PRETRAINED.values() if model.relative}
# A relative follows the model that it stands near.
ORDER = [name for own in published.table(1).index for name in (own, _RELATIVE.get(own)) if name]
KNOWN_OF_A_FILE = ["file", "group", "cluster", "patient", "no_look_alike", "no_twin"]


def per_file(results: Results, name: str, files: pd.DataFrame) -> pd.DataFrame:
    """A table with a row for each file, ready for intervals: twins count once, patients cluster."""
    known = files.rename(columns={TWINS: "group", PATIENTS: "cluster"})[
        [*KNOWN_OF_A_FILE, "number"]
    ]
    table = results.table(name, ["file", "label", "predicted"])
    return in_order(table.drop(columns="group", errors="ignore").merge(known, on="file"))


def predictions_of(results: Results, files: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    return with_numbers(per_file(results, "predictions", files), classes)


def joined(*tables: pd.DataFrame) -> pd.DataFrame:
    """One table, in which a model's name includes its variant."""
    table = in_order(pd.concat([own for own in tables if len(own)] or tables, ignore_index=True))
    names = zip(table["model"], table["variant"], strict=True)
    return table.assign(model=[", ".join(filter(None, pair)) for pair in names])


def in_order(table: pd.DataFrame) -> pd.DataFrame:
    """Rows that are not the paper's models come last."""
    places = {name: place for place, name in enumerate(ORDER)}
    return table.sort_values("model", key=lambda names: names.map(places), kind="stable")


def as_in_the_paper(ssdhr: pd.DataFrame, contest: pd.DataFrame) -> pd.DataFrame:
    """The rows of Tables 1 to 8. Only the contest's SSDHR needs its variant in its name."""
    return joined(
        ssdhr, contest.assign(variant=contest["variant"].where(contest["model"] == SSDHR, ""))
    )


def by_novelty(official: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The official test folder, and two parts of it."""
    return {
        "whole folder": official,
        "unseen": official[official["no_look_alike"]],
        "no twin": official[official["no_twin"]],
    }


def tests_of_best(ours: pd.DataFrame, has_design_folds: bool) -> dict[str, pd.DataFrame]:
    """Our method's predictions, in the order of its table. The sound score comes first."""
    sound = where(ours, split=PATIENTS)
    tests = {
        "patients together": sound,
        "of those, with a known patient": sound.dropna(subset="patient"),
    }
    if has_design_folds:
        tests["of those, in folds not used to design it"] = sound[sound["fold"] > DESIGN_FOLDS]
    others = ours[~ours["split"].isin([PATIENTS, OFFICIAL])]
    tests |= {str(split): own for split, own in others.groupby("split", sort=False)}
    official = by_novelty(where(ours, split=OFFICIAL))
    return tests | {f"official, {name}": own for name, own in official.items()}


def gain(after: pd.DataFrame, before: pd.DataFrame) -> Estimate:
    """The paired difference in accuracy, on the files that both were tested on."""
    new, old = after[after["file"].isin(before["file"])], before[before["file"].isin(after["file"])]
    return accuracy_gain(new, old)


def learning_curves(results: Results) -> pd.DataFrame:
    """The `mean`, `min` and `max` of the validation accuracy, for each split and epoch."""
    history = results.table("history", ["epoch", "validation_error"])
    accuracy = 100 - 100 * history["validation_error"].astype(float)
    curves = accuracy.groupby([history["split"], history["epoch"]], sort=False)
    return curves.agg(["mean", "min", "max"]).reset_index()


def class_metrics(predictions: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """`per_class.class_metrics` for each model."""
    parts = [
        per_class.class_metrics(own, classes).assign(model=model)
        for model, own in predictions.groupby("model", sort=False)
    ]
    return _stacked(parts, ["model", "scope", "metric", *per_class.ESTIMATE])


def confusions(predictions: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """Each model's counts, for its first seed."""
    rows = []
    for model, own in predictions.groupby("model", sort=False):
        first = where(own, seed=own["seed"].min())
        counts = confusion_matrix(first["label"], first["predicted"], labels=range(len(classes)))
        rows += [(model, classes[i], classes[j], n) for (i, j), n in np.ndenumerate(counts)]
    return pd.DataFrame(rows, columns=["model", "true", "predicted", "images"])


def precision_recall(predictions: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    parts = [
        per_class.precision_recall(own, classes).assign(model=model)
        for model, own in predictions.groupby("model", sort=False)
    ]
    return _stacked(parts, ["model", "class", "recall", "precision"])


def on_subsets(subsets: Mapping[str, pd.DataFrame], by: Sequence[str]) -> pd.DataFrame:
    """The `accuracies` within each named set of `files`."""
    parts = [accuracies(own, by).assign(files=name) for name, own in subsets.items() if len(own)]
    return _stacked(parts, ["files", *by, "accuracy", "low", "high", "images"])


def leakage(predictions: pd.DataFrame) -> pd.DataFrame:
    """For each model, what shuffling adds to its score with patients kept together."""
    rows = [
        (model, *accuracy_gain(where(own, split=SHUFFLED), where(own, split=PATIENTS)))
        for model, own in predictions.groupby("model", sort=False)
    ]
    return pd.DataFrame(rows, columns=["model", "gap", "low", "high"]).dropna()


def ladder_in_numbers(ladder: pd.DataFrame, gaps: pd.DataFrame) -> pd.DataFrame:
    rungs = ladder.pivot(index="model", columns="split", values="accuracy")
    gaps = gaps.set_index("model")
    return rungs.reindex(index=gaps.index, columns=LADDER).assign(gap=with_interval(gaps, "gap"))


def ablation(predictions: pd.DataFrame) -> pd.DataFrame:
    """Each variant's accuracy in each fold and over all, and its change from the whole network."""
    predictions = predictions.assign(variant=predictions["variant"].replace("", "whole"))
    whole, rows = where(predictions, variant="whole"), []
    for variant, own in predictions.groupby("variant", sort=False):
        folds = ", ".join(f"{value:.1f}" for value in accuracies(own, ["fold"])["accuracy"])
        change = NOT_RUN if variant == "whole" else gain(own, whole)
        rows.append((variant, folds, accuracy(own).value, *change))
    columns = ["variant", "folds", "accuracy", "change", "low", "high"]
    return pd.DataFrame(rows if len(rows) > 1 else [], columns=columns)


def blanking(tests: pd.DataFrame) -> pd.DataFrame:
    """Each model's accuracy on each version of the slices."""
    rows = [
        (model, version, *share(own[version] == own["number"], own), len(own))
        for model, own in tests.groupby("model", sort=False)
        for version in VERSIONS
    ]
    return pd.DataFrame(rows, columns=["model", "slices", "accuracy", "low", "high", "images"])


def pointing(tests: pd.DataFrame) -> pd.DataFrame:
    """How often each attention map peaks on the tumour, and how much stronger it is there."""
    rows = [
        (
            f"{model}, {attention}",
            *share(own["hit"].astype(bool), own),
            100 * own["chance"].mean(),
            own["inside"].mean() / own["outside"].mean(),
        )
        for model, part in tests.groupby("model", sort=False)
        for attention, own in part.groupby("attention")
    ]
    return pd.DataFrame(rows, columns=["attention", "hits", "low", "high", "chance", "ratio"])


def restyled(results: Results, ssdhr: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """The percent of each kind of image that is given each class, over all the seeds."""
    familiar = results.table("restyled", ["images", "number", "called"])
    if familiar.empty:
        return pd.DataFrame(columns=["images"])
    unseen = where(ssdhr, split=OFFICIAL, no_look_alike=True, label=familiar["number"].max())
    called = pd.concat([familiar, unseen.assign(images="unseen", called=unseen["predicted"])])
    shares = called.groupby("images", sort=False)["called"].value_counts(normalize=True).unstack()
    shares = shares.reindex(index=called["images"].unique(), columns=range(len(classes))).fillna(0)
    return (100 * shares).set_axis([f"as {name}" for name in classes], axis=1).reset_index()


def broken_rules(check: pd.DataFrame) -> pd.DataFrame:
    """`published.check`, to be read."""
    metrics = check["metric"].replace(HEADINGS)
    rule = "Table " + check["table"].astype(str) + ": " + metrics + " " + check["rule"]
    allowed = [
        f"{low:.1f}" if low == high else f"{low:.1f} to {high:.1f}"
        for low, high in zip(check["least"], check["most"], strict=True)
    ]
    return check.assign(rule=rule, allowed=allowed).set_index(["rule", "model"])[
        ["printed", "allowed"]
    ]


def beside_the_paper(
    metrics: pd.DataFrame, column: str, paper: pd.DataFrame | None
) -> pd.DataFrame:
    """A column for each value of `column`. Each model has the paper's row above ours."""
    cells = metrics.assign(text=with_short_interval(metrics))
    ours = cells.pivot(index="model", columns=column, values="text")
    ours = ours.loc[cells["model"].unique(), cells[column].unique()].fillna("–")
    if paper is None:
        return ours.rename(columns=HEADINGS)
    models = list(dict.fromkeys([*paper.index, *ours.index]))
    both = pd.concat({"paper": paper.astype(object), "ours": ours.reindex(models).fillna("–")})
    rows = [
        (run, model) for model in models for run in ("paper", "ours") if (run, model) in both.index
    ]
    return both.loc[rows].swaplevel().rename_axis(["model", "from"]).rename(columns=HEADINGS)


def _stacked(parts: Sequence[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    return pd.concat(parts, ignore_index=True)[columns] if parts else pd.DataFrame(columns=columns)
