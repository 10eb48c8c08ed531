"""The paper's numbered tables as the page shows them, with its own numbers beside ours."""

import pandas as pd

from secondlook.evaluation.predictions import where
from secondlook.report.tables import estimates_by, indexed_by, side_by_side, with_interval
from secondlook.studies.retina import published
from secondlook.studies.retina.grades import GRADES
from secondlook.studies.retina.plan import AS_PUBLISHED, SCENARIOS, SOUND


def counts(table: pd.DataFrame, paper: pd.DataFrame | None) -> pd.DataFrame:
    printed = None if paper is None else paper["images"].set_axis(GRADES)
    return side_by_side({"ours": table}, lambda own: own.set_index("grade")["images"], printed)


def clip_limits(runs: pd.DataFrame, paper: pd.DataFrame | None) -> pd.DataFrame:
    def listed(wide: pd.DataFrame) -> pd.DataFrame:
        texts = [", ".join(f"{value:.1f}" for value in row) for row in wide.to_numpy()]
        return pd.DataFrame({"runs": texts, "mean": wide.mean(axis=1)}).rename("{:g}".format)

    each = where(runs, split=AS_PUBLISHED).pivot(
        index="clip_limit", columns="seed", values="accuracy"
    )
    ours = listed(each).assign(sound=_sound(runs, "clip_limit"))
    return _beside(ours, None if paper is None else listed(paper.drop(columns="mean")))


def rates(runs: pd.DataFrame, paper: pd.DataFrame | None) -> pd.DataFrame:
    ours = where(runs, split=AS_PUBLISHED).set_index("learning_rate")[["accuracy", "seconds"]]
    ours = ours.rename("{:g}".format).assign(sound=_sound(runs, "learning_rate"))
    return _beside(ours, None if paper is None else paper.rename("{:g}".format))


def networks(scores: pd.DataFrame, paper: pd.DataFrame | None) -> pd.DataFrame:
    ours = scores.pivot(index="metric", columns="role", values="value")
    printed = None if paper is None else paper.set_axis(["B7", "Inception-v3"], axis=1)
    return _beside(ours, printed).rename({"f1": "F1"})


def readings(table: pd.DataFrame, compares: bool) -> pd.DataFrame:
    ours = indexed_by("reading", estimate="rise")(table)
    if not compares:
        return ours
    printed = {name: published.ACCURACIES[name].published for name in SCENARIOS}
    rise = printed[SCENARIOS[-1]] - printed[SCENARIOS[0]]
    return pd.concat([pd.DataFrame(printed | {"rise": f"{rise:.1f}"}, ["the paper"]), ours])


def recalls(table: pd.DataFrame, compares: bool) -> pd.DataFrame:
    ours = estimates_by(table, "recall of", "split", "value")
    printed = {f"{grade}, with {name}": own for (name, grade), own in published.RECALLS.items()}
    if compares:
        ours.insert(0, "paper", pd.Series(printed))
    return ours.rename(columns={AS_PUBLISHED: "as published"})


def effects(table: pd.DataFrame) -> pd.DataFrame:
    cells = table.assign(text=with_interval(table, "value"))
    wide = cells.pivot(index=["model", "step"], columns="measure", values="text")
    rows = pd.MultiIndex.from_frame(table[["model", "step"]].drop_duplicates())
    return wide.loc[rows, table["measure"].unique()].fillna("–")


def measures(table: pd.DataFrame) -> pd.DataFrame:
    return estimates_by(table, "model", "measure", "value")


def visibility(table: pd.DataFrame) -> pd.DataFrame:
    kinds = table["lesions"].map("{:,} ".format) + table["kind"]
    shown = table.assign(kind=kinds, visible=with_interval(table, "visible"))
    return shown.set_index(["kind", "stage"])[["visible", "kept"]]


def _sound(runs: pd.DataFrame, setting: str) -> pd.Series:
    return where(runs, split=SOUND).groupby(setting)["accuracy"].mean().rename("{:g}".format)


def _beside(ours: pd.DataFrame, paper: pd.DataFrame | None) -> pd.DataFrame:
    return side_by_side({"ours": ours}, lambda table: table, paper)
