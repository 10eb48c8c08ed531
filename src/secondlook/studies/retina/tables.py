"""The retina chapter's tables of results, from predictions."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix

from secondlook.data.labels.tables import PROBABILITY
from secondlook.evaluation.claims import Claim
from secondlook.evaluation.intervals import NOT_RUN, Estimate, widened
from secondlook.evaluation.metrics import Metric, accuracy, accuracy_gain, kappa_gain, score
from secondlook.evaluation.per_class import class_report, macro_report
from secondlook.evaluation.predictions import is_correct, probabilities, where, with_numbers
from secondlook.runs.experiments.results import KEYS, Results
from secondlook.studies.retina import best, published
from secondlook.studies.retina.grades import GRADES, NUMBERS
from secondlook.studies.retina.plan import (
    AS_PUBLISHED,
    BEST,
    BOTH,
    CLAHE,
    PLAIN,
    SCENARIOS,
    SOUND,
)

STATED = "stated order"
STEPS = {"CLAHE": (CLAHE, PLAIN), "Real-ESRGAN": (BOTH, CLAHE), "both": (BOTH, PLAIN)}
ESTIMATE = ["value", "low", "high"]


def saved_names(classes: Sequence[str]) -> Sequence[str]:
    """In saved predictions a grade is its number, as in APTOS's own table."""
    return NUMBERS if tuple(classes) == GRADES else classes


def predictions_of(
    results: Results, classes: Sequence[str], name: str = "predictions"
) -> pd.DataFrame:
    """The table `name` of every experiment, with the classes numbered."""
    columns = ["file", "label", "group", "predicted", "is_copy", "leaked"]
    table = results.table(name, columns, ["role", "scenario", "clip_limit", "learning_rate"])
    return with_numbers(table, saved_names(classes))


def with_stated_order(results: Results, classes: Sequence[str]) -> pd.DataFrame:
    """The predictions, and those of a third split: the sound folds' eyes and their copies."""
    originals, copies = (predictions_of(results, classes, n) for n in ("predictions", "copies"))
    stated = stacked([where(originals, split=SOUND), copies]).assign(split=STATED)
    return stacked([originals, stated])


def stacked(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Empty tables are left out, since they would spoil the columns' types."""
    return pd.concat([own for own in tables if len(own)] or tables, ignore_index=True)


def twins(files: pd.DataFrame) -> pd.DataFrame:
    """How many images have a twin, and how often the labels of twins differ."""
    rows = []
    for kind, column in {"identical pixels": "pixels", "the same eye": "eye"}.items():
        each = files.groupby(column)["number"].agg(["size", "nunique"]).query("size > 1")
        rows.append((kind, len(each), each["size"].sum(), (each["nunique"] > 1).sum()))
    return pd.DataFrame(rows, columns=["twins", "groups", "images", "groups whose labels differ"])


def balance(labels: np.ndarray, classes: Sequence[str]) -> pd.DataFrame:
    counts = np.bincount(labels)
    return pd.DataFrame({"grade": classes, "originals": counts, "copies": counts.max() - counts})


def each_run(results: Results, predictions: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """The `accuracy` of each training, its `epochs`, and its `seconds`."""
    history = results.table("history", ["epoch", "seconds", "enhancement_seconds"]).groupby(KEYS)
    costs = history.agg(
        epochs=("epoch", "max"),
        seconds=("seconds", "sum"),
        enhancement_seconds=("enhancement_seconds", "max"),
    )
    runs = predictions.assign(accuracy=100 * is_correct(predictions))
    runs = runs.groupby([*by, *KEYS], sort=False)["accuracy"].mean().reset_index()
    return runs.join(costs, on=KEYS).drop(columns=["model", "variant"])


def learning_curves(results: Results) -> pd.DataFrame:
    """The backbone's losses in each epoch, averaged over the folds."""
    history = results.table("history", ["epoch", "loss", "validation_loss"], ["role", "scenario"])
    epochs = where(history, role="backbone").groupby(["split", "scenario", "epoch"], sort=False)
    return epochs[["loss", "validation_loss"]].mean().reset_index()


def macro_scores(predictions: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    rows = [
        (*key, metric, value)
        for key, own in predictions.groupby(["scenario", "role"], sort=False)
        for metric, value in macro_report(own, classes).items()
    ]
    return pd.DataFrame(rows, columns=["scenario", "role", "metric", "value"])


def by_grade(predictions: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    rows = [
        (*key, *row)
        for key, own in predictions.groupby(["scenario", "split"], sort=False)
        for row in class_report(own, classes).itertuples()
    ]
    columns = ["scenario", "split", "grade", "precision", "recall", "f1", "images"]
    return pd.DataFrame(rows, columns=columns)


def seed_deviations(frozen: pd.DataFrame) -> dict[str, float]:
    """For each split, the standard deviation in points that the seed gives an accuracy."""
    by_fold = frozen.groupby(["split", "fold"])["seed"].rank("dense")
    repeat = by_fold.where(frozen["split"] == SOUND, frozen["seed"])
    keys = [frozen[name] for name in ("split", "role", "scenario")]
    scores = 100 * is_correct(frozen).groupby([*keys, repeat]).mean()
    variances = scores.groupby(["split", "role", "scenario"]).var().groupby("split").mean()
    return {split: float(np.sqrt(variances.get(split, np.nan))) for split in (AS_PUBLISHED, SOUND)}


def gain(after: pd.DataFrame, before: pd.DataFrame, deviation: float) -> Estimate:
    """The paired gain in accuracy, widened by the luck of both sides' seeds."""
    if after.empty or before.empty:
        return NOT_RUN
    seeds = after.groupby("fold")["seed"].nunique().min()
    return widened(accuracy_gain(after, before), deviation * np.sqrt(2 / seeds))


def spread(claims: Iterable[Claim], deviations: Mapping[str, float]) -> pd.DataFrame:
    """Each claim's `deviation` over seeds. That of a recall is not measured."""
    recalls, single = published.RECALL_CLAIMS.values(), published.ACCURACIES.values()
    rows = [
        (claim.text, split, deviation if claim in single else np.sqrt(2) * deviation)
        for claim in claims
        if claim not in recalls
        for split, deviation in deviations.items()
    ]
    return pd.DataFrame(rows, columns=["claim", "protocol", "deviation"])


def leakage(predictions: pd.DataFrame) -> pd.DataFrame:
    """What balancing first adds to the stated order's score, and how many tests have a relative."""
    rows = []
    for key, own in predictions.groupby(["model", "scenario"], sort=False):
        leaky = where(own, split=AS_PUBLISHED)
        gap = accuracy_gain(leaky, where(own, split=STATED))
        rows.append((*key, *gap, 100 * leaky["leaked"].mean()))
    return pd.DataFrame(rows, columns=["model", "scenario", *ESTIMATE, "with a relative"])


def effects(predictions: pd.DataFrame, deviation: float, is_graded: bool) -> pd.DataFrame:
    """What each step of enhancement adds to each `model`, paired by eye."""
    rows = []
    for model, own in predictions.groupby("model", sort=False):
        for step, scenarios in STEPS.items():
            after, before = (where(own, scenario=name) for name in scenarios)
            rows.append((model, step, "accuracy", *gain(after, before, deviation)))
            if is_graded:
                rows.append((model, step, "QWK", *kappa_gain(after, before)))
    return pd.DataFrame(rows, columns=["model", "step", "measure", *ESTIMATE]).dropna()


def readings(predictions: pd.DataFrame) -> pd.DataFrame:
    """For each way of reading the paper: each scenario's accuracy, and the `rise` over them."""
    rows = []
    for (split, model), own in predictions.groupby(["split", "model"]):
        scenarios = [where(own, scenario=name) for name in SCENARIOS]
        scores = [accuracy(part).value for part in scenarios]
        name = f"{str(split).replace('_', ' ')}, {str(model).removeprefix('backbone, ')}"
        rows.append((name, *scores, *accuracy_gain(scenarios[-1], scenarios[0])))
    return pd.DataFrame(rows, columns=["reading", *SCENARIOS, "rise", "low", "high"])


def printed_recalls(predictions: pd.DataFrame) -> pd.DataFrame:
    """Under each split, the recalls for which the paper gives a number."""
    rows = [
        (f"{grade}, with {scenario}", split, *accuracy(where(own, label=GRADES.index(grade))))
        for scenario, grade in published.RECALLS
        for split, own in where(predictions, scenario=scenario).groupby("split")
    ]
    return pd.DataFrame(rows, columns=["recall of", "split", *ESTIMATE])


def detections(results: Results) -> pd.DataFrame:
    """How often an original and its copy are told apart, for all pairs and unflipped ones."""
    pairs = results.table("detections", ["label", "predicted", "group", "is_flipped"])
    unflipped = where(pairs, is_flipped=False).assign(pairs="zoomed only")
    return score(stacked([pairs.assign(pairs="all"), unflipped]), ["variant", "pairs"])


def averaged(members: pd.DataFrame, is_graded: bool) -> pd.DataFrame:
    """One row for each file, with the mean of its rows' probabilities, and the class decided on."""
    if members.empty:
        return members
    chances = members.filter(regex=r"^p\d+$").groupby(members["file"], sort=False).mean()
    table = members.drop_duplicates("file").set_index("file").assign(**chances).reset_index()
    decide = best.decide if is_graded else lambda chances: chances.argmax(1)
    return table.assign(predicted=decide(probabilities(table)))


def ensemble(members: pd.DataFrame, is_graded: bool) -> pd.DataFrame:
    """Our method, under the `model` best, and then each of its members alone."""
    parts = {BEST: members} | {
        f"{name} alone": own for name, own in members.groupby("variant", sort=False)
    }
    return stacked([averaged(own, is_graded).assign(model=name) for name, own in parts.items()])


def with_full_names(predictions: pd.DataFrame) -> pd.DataFrame:
    """A model's name includes its scenario."""
    names = zip(predictions["model"], predictions["scenario"].fillna(""), strict=True)
    return predictions.assign(model=[", ".join(filter(None, pair)) for pair in names])


def scores(tables: Sequence[pd.DataFrame], metrics: Mapping[str, Metric]) -> pd.DataFrame:
    return score(with_full_names(stacked(tables)), ["model"], metrics)


def to_save(
    headline: pd.DataFrame, ours: Mapping[str, pd.DataFrame], classes: Sequence[str]
) -> dict[str, pd.DataFrame]:
    """The experiments of `predictions.csv`, with the classes as they are saved."""
    parts = {
        ", ".join(key): own for key, own in headline.groupby(["split", "scenario"], sort=False)
    }
    parts |= {BEST: ours["APTOS"], "best on IDRiD": ours["IDRiD"].assign(fold=0)}
    names = np.array(saved_names(classes))
    headings = {f"p{number}": PROBABILITY + name for number, name in enumerate(names)}
    return {
        experiment: own[["file", "label", "group", "predicted", *headings, *KEYS]]
        .assign(label=names[own["label"]], predicted=names[own["predicted"]])
        .rename(columns=headings)
        for experiment, own in parts.items()
        if len(own)
    }


def confusions(tests: Mapping[str, pd.DataFrame], classes: Sequence[str]) -> pd.DataFrame:
    rows = [
        (name, classes[i], classes[j], count)
        for name, own in tests.items()
        if len(own)
        for (i, j), count in np.ndenumerate(
            confusion_matrix(own["label"], own["predicted"], labels=range(len(classes)))
        )
    ]
    return pd.DataFrame(rows, columns=["test", "true", "predicted", "images"])
