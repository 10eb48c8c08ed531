"""The batik paper's row in the findings."""

from secondlook.report.headlines import Headline, estimates_in
from secondlook.runs.folder import RunFolder
from secondlook.studies.batik import published


def headlines(run: RunFolder) -> list[Headline]:
    as_published, sound, *_ = estimates_in(run["table-2"].query("augmentation == 'flip'"))
    (best,) = estimates_in(run["photographs"].query("method == 'best' and condition == 'clean'"))
    paper = published.table_2().loc["flip", "mean"]
    note = f"Batik: the {run.record['conditions']['gan']}, is smaller than the paper's."
    return [Headline("Batik: accuracy with flips", "%", paper, as_published, sound, best, note)]
