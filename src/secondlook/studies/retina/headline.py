"""The retina paper's row in the findings."""

from secondlook.report.headlines import Headline, estimates_in
from secondlook.runs.folder import RunFolder
from secondlook.studies.retina.published import ACCURACIES, BOTH


def headlines(run: RunFolder) -> list[Headline]:
    claim, claims = ACCURACIES[BOTH], run["claims"]
    as_published, sound = estimates_in(claims[claims["claim"] == claim.text], "measured")
    ours = run["clinical"].query("method == 'best' and measure == 'accuracy'")
    (best,) = estimates_in(ours, "value")
    note = "Retina: EfficientNet-B0 stands in for B7, and Real-ESRGAN is the compact model."
    title = "Retina: accuracy with enhancement"
    return [Headline(title, "%", claim.published, as_published, sound, best, note)]
