"""Tables that set the paper, the reference run and this run side by side."""

from collections.abc import Callable, Mapping

import pandas as pd

from secondlook.evaluation.intervals import Estimate

Runs = Mapping[str, pd.DataFrame]


def quoted(runs: Runs) -> pd.DataFrame:
    """The table that the prose speaks of: the reference run's, once there is one."""
    return next(iter(runs.values()))


def with_interval(table: pd.DataFrame, value: str = "accuracy") -> pd.Series:
    """The columns `value`, `low` and `high` as text such as `98.3 (95.7 to 99.3)`."""
    rows = table[[value, "low", "high"]].astype(float).itertuples(index=False)
    texts = [None if pd.isna(row[0]) else str(Estimate(*row)) for row in rows]
    return pd.Series(texts, index=table.index, dtype=object)


def with_short_interval(table: pd.DataFrame, value: str = "value") -> pd.Series:
    """For wide tables: `98.3 (96–99)`. The word joiners keep the interval on one line."""
    rows = table[[value, "low", "high"]].astype(float).itertuples(index=False)
    form = "{:z.1f} ({:z.0f}\u2060–\u2060{:z.0f})"
    texts = [None if pd.isna(row[0]) else form.format(*row).replace("-", "−") for row in rows]
    return pd.Series(texts, index=table.index, dtype=object)


def side_by_side(
    runs: Runs,
    view: Callable[[pd.DataFrame], pd.DataFrame | pd.Series],
    paper: pd.DataFrame | pd.Series | None = None,
) -> pd.DataFrame:
    """The same `view` of each run's table, under the run's name and after the paper's numbers."""
    parts = {} if paper is None else {"paper": paper}
    parts |= {name: view(table) for name, table in runs.items()}
    if not parts:
        return pd.DataFrame({"this run": "not run"}, [""])
    joined = pd.concat(parts, axis=1, sort=False)
    return joined.astype(object).where(joined.notna(), "–")


def estimates_by(
    table: pd.DataFrame, index: str, columns: str, value: str = "accuracy"
) -> pd.DataFrame:
    """Estimates as text in a grid, the rows and columns in their first order."""
    text = table.assign(text=with_interval(table, value))
    wide = text.pivot(index=index, columns=columns, values="text")
    return wide.loc[table[index].unique(), table[columns].unique()]


def by_protocol(table: pd.DataFrame, index: str, value: str = "accuracy") -> pd.DataFrame:
    """A column of estimates for each protocol."""
    wide = estimates_by(table, index, "protocol", value)
    return wide.rename(columns={"as_published": "as published"})


def verdicts(claims: pd.DataFrame) -> pd.DataFrame:
    """`claims.csv` with one row for each claim."""
    once = claims.drop_duplicates("claim").set_index("claim")
    measured = by_protocol(claims, "claim", "measured")
    table = pd.concat([once["published"].rename("paper"), measured, once["verdict"]], axis=1)
    return table.astype(object).where(table.notna(), "–")
