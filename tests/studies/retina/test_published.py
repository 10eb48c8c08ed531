"""The paper's claims."""

import pandas as pd

from secondlook.evaluation.claims import Evidence, judge
from secondlook.evaluation.metrics import (
    accuracy,
    accuracy_gain,
)
from secondlook.studies.retina import published


def test_a_scenario_that_was_not_run_decides_no_claim():
    one = pd.DataFrame({"label": [0], "predicted": [0], "group": [0]})
    nothing = one.head(0)
    claim = published.GAINS[published.BOTH, published.CLAHE]
    assert claim.published == 10.3
    for estimate in (accuracy(nothing), accuracy_gain(nothing, one)):
        judged = judge({claim: Evidence(estimate, estimate, "substitute")}, gives_verdicts=True)
        assert set(judged["verdict"]) == {"not run"}
