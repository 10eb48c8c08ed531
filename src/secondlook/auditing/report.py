"""An audit's files: one self-contained page, the actions, the twins and the folds."""

from base64 import b64encode
from io import BytesIO
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from PIL import Image

from secondlook._support.progress import parallel_map
from secondlook._support.spreadsheets import to_csv
from secondlook.auditing import problems
from secondlook.auditing.audit import Audit
from secondlook.data.inputs import read_rgb
from secondlook.evaluation.copies import line_up
from secondlook.runs import folder

RECORD, PAGE = "audit.json", "report.html"
FILES = (PAGE, "actions.csv", "twins.csv", "folds.csv")
THUMBNAIL, MOST_GROUPS, MOST_OF_A_GROUP, MOST_LINED_UP, MOST_ROWS = 128, 60, 6, 12, 20


def write_audit(audit: Audit, out: Path) -> Path:
    """Returns the page."""
    folder.check_outside(out, audit.found.folder)
    contents = (
        page(audit).encode(),
        to_csv(audit.actions),
        to_csv(audit.twins()[["file", "twins"]].rename(columns={"twins": "group"})),
        to_csv(audit.images[["file", "label", "fold", "group"]]),
    )
    record = {
        "images": len(audit.found),
        "classes": audit.found.classes,
        "seed": audit.seed,
        "exact": audit.exact,
        "findings": audit.findings(),
        "shortcuts": audit.shortcuts.to_dict("records"),
    }
    folder.write(out, record, dict(zip(FILES, contents, strict=True)), name=RECORD)
    return out / PAGE


def page(audit: Audit) -> str:
    images, actions = audit.images, audit.actions
    counts = pd.crosstab(images["label"], images["fold"]).rename(columns="fold {}".format)
    counts.insert(0, "images", counts.sum(axis=1))
    if (images["side"] != "").any():
        counts = counts.join(pd.crosstab(images["label"], images["side"]))
    order = [name for name in dict.fromkeys([*audit.found.classes, ""]) if name in counts.index]

    def having(*kinds: str) -> pd.DataFrame:
        return actions[actions["problem"].isin(kinds)]

    leaks, conflicts = having(problems.TWIN_LEAK), having(problems.CONFLICT)
    shown = images.loc[[*leaks.index, *conflicts.index], "twins"]
    others = having(problems.REPEAT, problems.SOURCE)
    others = others[~images.loc[others.index, "twins"].isin([0, *shown]).to_numpy()]
    template = Path(__file__).with_name("report.html.jinja").read_text("utf-8")
    return jinja2.Template(template, autoescape=True).render(
        name=audit.found.folder.resolve().name,
        audit=audit,
        counts=counts.loc[order],
        leaks=_gallery(audit, leaks),
        conflicts=_gallery(audit, conflicts),
        others=_gallery(audit, others),
        patients=having(problems.PATIENT_LEAK, problems.CHAINED_LEAK, problems.VALIDATION_LEAK),
        labels=having(problems.STRAY_MARK, problems.NO_LABEL),
        most_rows=MOST_ROWS,
    )


def _gallery(audit: Audit, affected: pd.DataFrame) -> dict[str, Any]:
    """The groups of twins with the most `affected` files, each with pictures."""
    numbers = audit.images.loc[affected.index, "twins"]
    worst = numbers.value_counts(sort=False).sort_values(ascending=False, kind="stable").index

    def group(rank: int) -> dict[str, Any]:
        twins = audit.images[audit.images["twins"] == worst[rank]]
        # One of each label and side comes before a second of any.
        turn = twins.groupby(["label", "side"]).cumcount()
        shown = twins.loc[turn.sort_values(kind="stable").index[:MOST_OF_A_GROUP]]
        pictures = [read_rgb(audit.found.paths[row], 256, audit.found.white) for row in shown.index]
        lined_up = line_up(pictures[0], pictures[1]) if rank < MOST_LINED_UP else None
        shown = shown.assign(
            picture=[_thumbnail(picture) for picture in pictures],
            size=[f"{width}×{height}" for width, height in audit.seen.sizes[shown.index]],
        )
        return {
            "number": twins["group"].min(),
            "images": shown.to_dict("records"),
            "more": len(twins) - len(shown),
            "lined_up": None if lined_up is None else _thumbnail(lined_up),
        }

    groups = parallel_map(group, range(min(len(worst), MOST_GROUPS)), "Drawing the report")
    return {"count": len(worst), "groups": groups}


def _thumbnail(pixels: np.ndarray) -> str:
    image = Image.fromarray(pixels)
    image.thumbnail((THUMBNAIL, THUMBNAIL))
    image.save(file := BytesIO(), "jpeg", quality=85)
    return b64encode(file.getvalue()).decode()
