"""What `secondlook verify` checks: the recorded tables, or a rerun against them."""

from io import BytesIO
from math import sqrt

import pandas as pd

from secondlook.errors import InputError
from secondlook.evaluation.claims import NOT_JUDGED
from secondlook.runs.experiments import recorded, store
from secondlook.runs.experiments.recording import compute_tables, require_fit
from secondlook.runs.folder import RunFolder
from secondlook.runs.reference import open_reference
from secondlook.runs.study import Study

# Two runs differ by √2 times the deviation of one. Three, since a few seeds measure it roughly.
DEVIATIONS = 3 * sqrt(2)


def wrong_tables(study: Study) -> list[str]:
    """The files in `results/` that are not what its experiments give."""
    root = recorded.folder_of(study.name)
    require_fit(study, store.all_in(root))
    _, computed = compute_tables(study)
    saved = {*RunFolder.open(root).record["files"]}
    return [
        name
        for name in sorted({*computed, *saved})
        if name not in {*computed} & saved
        or not (root / name).exists()
        or not _is_same(computed[name], (root / name).read_bytes())
    ]


def compare_claims(run: RunFolder) -> pd.DataFrame:
    """For each claim and protocol: both measurements, the `allowed` gap, and the `answer`."""
    study, profile = run.record["study"], run.record["settings"]["profile"]
    reference = open_reference(study)
    if reference is None or (spread := reference.table("spread")) is None:
        raise InputError(f"The reference of {study} has one seed, so it has no spread to go by.")
    if profile != "full" or NOT_JUDGED in set(run["claims"]["verdict"]):
        raise InputError(
            f"{run.path} is not the unedited, unchanged full profile on the paper's data, "
            "so it cannot be expected to agree with the reference."
        )
    keys = ["claim", "protocol"]
    table = reference["claims"][[*keys, "measured"]].rename(columns={"measured": "reference"})
    rerun = run["claims"][[*keys, "measured"]].rename(columns={"measured": "rerun"})
    table = table.merge(rerun, "left", keys).merge(spread[[*keys, "deviation"]], "left", keys)
    table["allowed"] = DEVIATIONS * table.pop("deviation")
    is_near = (table["rerun"] - table["reference"]).abs() <= table["allowed"]
    table["answer"] = is_near.map({True: "agrees", False: "differs"})
    table.loc[table[["reference", "rerun", "allowed"]].isna().any(axis=1), "answer"] = (
        "not compared"
    )
    return table


def _is_same(one: bytes, other: bytes) -> bool:
    """Numbers may differ in their last printed digit, as they do between machines."""
    try:
        tables = (pd.read_csv(BytesIO(own)) for own in (one, other))
        pd.testing.assert_frame_equal(*tables, check_dtype=False, rtol=2e-5, atol=1e-6)
    except AssertionError, ValueError:
        return False
    return True
