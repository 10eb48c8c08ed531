"""Tables with a row for each model, in the paper's order."""

from collections.abc import Mapping

import pandas as pd

from secondlook.report.tables import Runs, side_by_side, with_short_interval
from secondlook.studies.brain import published
from secondlook.studies.brain.architectures import PRETRAINED

HEADINGS = {"f1": "F1", "auc": "AUC"}
_RELATIVE = {model.name: model.relative.name for model in PRETRAINED.values() if model.relative}
# A relative follows the model that it stands near.
ORDER = [name for own in published.table(1).index for name in (own, _RELATIVE.get(own)) if name]
PICTURED = [name for own in published.PICTURED for name in (own, _RELATIVE.get(own)) if name]


def in_order(table: pd.DataFrame) -> pd.DataFrame:
    """Rows that are not the paper's models come last."""
    places = {name: place for place, name in enumerate(ORDER)}
    return table.sort_values("model", key=lambda names: names.map(places), kind="stable")


def with_reasons(table: pd.DataFrame, not_run: Mapping[str, str]) -> pd.DataFrame:
    """With a row for each model that was not run, whose `note` says why."""
    absent = pd.DataFrame({"model": list(not_run), "note": list(not_run.values())})
    return in_order(pd.concat([table, absent], ignore_index=True))


def by_model(runs: Runs, columns: str, paper: pd.DataFrame | None = None) -> pd.DataFrame:
    """Each run's estimates beside the paper's numbers."""

    def view(table: pd.DataFrame) -> pd.DataFrame:
        scored = table.assign(text=with_short_interval(table)).dropna(subset=columns)
        wide = scored.pivot(index="model", columns=columns, values="text")[scored[columns].unique()]
        for row in table.dropna(subset="note").itertuples():
            wide.loc[row.model, wide.columns[0]] = row.note
        return wide

    joined = side_by_side(runs, view, paper).rename(columns=HEADINGS)
    return joined.loc[[name for name in ORDER if name in joined.index]]
