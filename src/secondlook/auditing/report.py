"""An audit's files: one self-contained page, the twins and the folds."""

from base64 import b64encode
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from PIL import Image

from secondlook.auditing.audit import Audit
from secondlook.data.decoding import read_image
from secondlook.data.reading import for_each_image
from secondlook.runs import folder

RECORD, PAGE = "audit.json", "report.html"
FILES = (PAGE, "twins.csv", "folds.csv")
THUMBNAIL, MOST_GROUPS, MOST_OF_A_GROUP = 128, 100, 8
SECTIONS = {
    "Twins with different labels": "label",
    "Twins on both sides of your split": "side",
    "Other twins": "file",
}


def write_audit(audit: Audit, out: Path) -> Path:
    """Returns the page."""
    folder.check_outside(out, audit.found.folder)
    twins = audit.twins().rename(columns={"twins": "group"})
    contents = (
        page(audit).encode(),
        folder.to_csv(twins[["file", "group"]]),
        folder.to_csv(audit.images[["file", "label", "fold"]]),
    )
    record = {
        "images": len(audit.found),
        "classes": audit.found.classes,
        "seed": audit.seed,
        "findings": audit.findings(),
        "shortcuts": audit.shortcuts.to_dict("records"),
    }
    folder.write(out, record, dict(zip(FILES, contents, strict=True)), name=RECORD)
    return out / PAGE


def page(audit: Audit) -> str:
    sections, listed = [], set[int]()
    for title, column in SECTIONS.items():
        twins = audit.twins(column)
        twins = twins[~twins["twins"].isin(listed)]
        listed |= set(twins["twins"])
        if len(twins):
            count = twins["twins"].nunique()
            sections.append({"title": title, "count": count, "groups": _groups(audit, twins)})
    images = audit.images
    counts = pd.crosstab(images["label"], images["fold"]).rename(columns="fold {}".format)
    counts.insert(0, "images", counts.sum(axis=1))
    if images["side"].any():
        counts = counts.join(pd.crosstab(images["label"], images["side"]))
    template = (files("secondlook.auditing") / "report.html.jinja").read_text("utf-8")
    return jinja2.Template(template, autoescape=True).render(
        name=audit.found.folder.resolve().name,
        audit=audit,
        counts=counts.loc[list(audit.found.classes)],
        sections=sections,
    )


def _groups(audit: Audit, twins: pd.DataFrame) -> list[dict[str, Any]]:
    """The first groups, with pictures. In a large one, each label and side is shown first."""
    twins = twins[twins["twins"].isin(twins["twins"].unique()[:MOST_GROUPS])]
    turn = twins.groupby(["twins", "label", "side"]).cumcount()
    shown = twins.iloc[np.argsort(turn, kind="stable")].groupby("twins").head(MOST_OF_A_GROUP)
    paths = [audit.found.folder / file for file in shown["file"]]
    shown = shown.assign(
        picture=for_each_image(lambda index: _thumbnail(paths[index]), paths),
        size=[f"{width}×{height}" for width, height in audit.seen.sizes[shown.index]],
    )
    sizes = twins["twins"].value_counts()
    return [
        {"number": number, "images": part.to_dict("records"), "more": sizes[number] - len(part)}
        for number, part in shown.groupby("twins")
    ]


def _thumbnail(path: Path) -> str:
    image = Image.fromarray(read_image(path, THUMBNAIL))
    image.thumbnail((THUMBNAIL, THUMBNAIL))
    image.save(file := BytesIO(), "jpeg", quality=85)
    return b64encode(file.getvalue()).decode()
