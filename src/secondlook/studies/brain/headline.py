"""The brain paper's row in the findings."""

from secondlook.report.headlines import Headline, estimates_in
from secondlook.runs.folder import RunFolder
from secondlook.studies.brain.architectures import SSDHR
from secondlook.studies.brain.published import ACCURACIES


def headlines(run: RunFolder) -> list[Headline]:
    claim, claims = ACCURACIES[SSDHR], run["claims"]
    as_published, sound = estimates_in(claims[claims["claim"] == claim.text], "measured")
    best = estimates_in(run["best"])[0]
    note = f"Brain: {run.record['conditions']['ssdhr']}; its sound split is the easier one."
    title = "Brain: accuracy of SSDHR"
    return [Headline(title, "%", claim.published, as_published, sound, best, note)]
