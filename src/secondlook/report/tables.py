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
    return wide.loc[table[index].unique(), table[columns].unique()].fillna("–")


def indexed_by(
    column: str, estimate: str = "", decimals: Mapping[str, int] | None = None
) -> Callable[[pd.DataFrame], pd.DataFrame]:
    """A view of a table with `column` first, and the column `estimate` joined to its interval."""

    def view(table: pd.DataFrame) -> pd.DataFrame:
        if estimate:
            table = table.assign(**{estimate: with_interval(table, estimate).fillna("–")})
            table = table.drop(columns=["low", "high"])
        for name, places in (decimals or {}).items():
            table = table.assign(**{name: table[name].map(f"{{:.{places}f}}".format)})
        return table.set_index(column)

    return view


def by_protocol(table: pd.DataFrame, index: str, value: str = "accuracy") -> pd.DataFrame:
    """A column of estimates for each protocol."""
    wide = estimates_by(table, index, "protocol", value)
    return wide.rename(columns={"as_published": "as published"})


def verdicts(claims: pd.DataFrame) -> pd.DataFrame:
    """`claims.csv` with one row for each claim, and each answer beside its measurement."""
    once = claims.drop_duplicates("claim").set_index("claim")
    paper = [
        f"{'no number' if pd.isna(published) else f'{published:.1f}'} ± {tolerance:g}".replace(
            "-", "−"
        )
        for published, tolerance in zip(once["published"], once["tolerance"], strict=True)
    ]
    answers = [
        verdict if estimate is None else f"{verdict}: {estimate}"
        for verdict, estimate in zip(
            claims["verdict"], with_interval(claims, "measured"), strict=True
        )
    ]
    wide = claims.assign(answer=answers).pivot(index="claim", columns="protocol", values="answer")
    return pd.DataFrame(
        {
            "paper ± tolerance": paper,
            "number, as published": wide["as_published"].reindex(once.index),
            "conclusion, sound": wide["sound"].reindex(once.index),
            "our run": once["fidelity"],
        }
    )


def beside_the_reference(claims: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """What two runs measured, for each claim and protocol that the first has a number for."""
    keys = ["claim", "protocol"]
    runs = {"reference": reference.set_index(keys), "this run": claims.set_index(keys)}
    table = pd.DataFrame({name: with_interval(own, "measured") for name, own in runs.items()})
    table = table.reindex(runs["this run"].dropna(subset="measured").index).fillna("–")
    return table.rename(index={"as_published": "as published"})
