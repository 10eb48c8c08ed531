"""A sweep's runs, as one table and one plot."""

import textwrap
from collections.abc import Sequence
from contextlib import suppress

import pandas as pd
from matplotlib.figure import Figure

from secondlook.report.plots import PROTOCOL_STYLES, panels, use_style, with_legend
from secondlook.runs.folder import RunFolder
from secondlook.runs.sweep.grid import Combination


def summary(runs: Sequence[Combination]) -> pd.DataFrame:
    """Each claim's measurement under each setting, with its spread over the seeds."""
    rows = pd.concat(map(_measurements, runs))
    varied = [name for name in runs[0].varied if name != "seed"]
    keys = list(dict.fromkeys([*varied, "claim", "protocol", "profile", "data"]))
    spread = rows.groupby(keys, sort=False)["measured"].agg(["count", "mean", "std", "min", "max"])
    return spread.rename(columns={"count": "seeds"}).reset_index()


def _measurements(run: Combination) -> pd.DataFrame:
    folder = RunFolder.open(run.folder)
    rows = folder["claims"][["claim", "protocol", "measured"]].to_numpy().tolist()
    with suppress(FileNotFoundError):  # a run on a user's classes lacks some tables
        for row in run.study.headlines(folder):
            rows.append(
                [f"Our best method ({row.unit}), beside {row.title}", "sound", row.best.value]
            )
    table = pd.DataFrame(rows, columns=["claim", "protocol", "measured"])
    return table.assign(**run.varied).assign(
        profile=folder.record["settings"]["profile"], data=folder.origin
    )


def plot(table: pd.DataFrame) -> Figure:
    """A panel for each claim. A mark is the mean over the seeds, and its line their range."""
    use_style()
    table = table[table["seeds"] > 0]
    varied = list(table.columns[: table.columns.get_loc("claim")])
    names = [", ".join(f"{key}={row[key]}" for key in varied) for _, row in table.iterrows()]
    table = table.assign(place=pd.factorize(pd.Series(names))[0])
    settings, claims = list(dict.fromkeys(names)), table.groupby("claim", sort=False)
    count = -(-len(claims) // 3)
    figure, axes = panels(count, 3, 0.8 + count * (0.9 + 0.25 * len(settings)), sharey=True)
    for axis, (claim, part) in zip(axes, claims, strict=False):
        for protocol, (colour, marker, shift) in PROTOCOL_STYLES.items():
            rows, label = part[part["protocol"] == protocol], protocol.replace("_", " ")
            axis.hlines(rows["place"] + shift, rows["min"], rows["max"], colour)
            axis.plot(rows["mean"], rows["place"] + shift, marker, color=colour, label=label)
        axis.set_title(textwrap.fill(str(claim), 34), fontsize=8.5)
    for axis in axes[len(claims) :]:
        axis.set_axis_off()
    axes[0].set_yticks(range(len(settings)), settings)
    axes[0].set_ylim(len(settings) - 0.5, -0.5)
    about = "; ".join((table["profile"] + " profile, " + table["data"] + " data").unique())
    figure.suptitle(f"What each claim measures: mean and range over seeds ({about})", fontsize=10)
    return with_legend(figure, axes[0])
