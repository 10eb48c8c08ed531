"""DICOM files, the format of medical scanners.

Their headers hold names, ids and dates, and pydicom's errors may quote them. So no such error is
passed on. pydicom is imported late, as most sets have no use for it.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from secondlook.data.scale import Scale, to_8_bits

if TYPE_CHECKING:
    from pydicom import Dataset

DICOM_SUFFIXES = {".dcm", ".dicom", ".ima"}
# The first of these that is filled in tells patients apart. A study is one patient's visit.
IDENTIFIERS = ("PatientID", "PatientName", "StudyInstanceUID")
PLACEHOLDER = r"(anon(ymous|ymi[sz]ed)?|unknown|none|null|removed|patient|n/a|[ _^-])*"
IMAGE_FIELDS = (
    *("SOPClassUID", "Rows", "Columns", "BitsAllocated"),
    *("WindowCenter", "WindowWidth", "VOILUTSequence"),
)


class Header(NamedTuple):
    is_image: bool  # and not a report, a treatment plan, a mask or an index such as DICOMDIR
    size: tuple[int, int]  # width and height
    is_deep: bool  # of over 8 bits, with no window that says how to show them
    patient: str  # empty if unknown; only ever to be compared, never shown or stored


def is_dicom(path: Path) -> bool:
    """By its extension or, as scanners write names like `IM0001` and `1.2.840.7`, by its start."""
    suffix = path.suffix.lower()
    if suffix and not suffix[1:].isdigit():
        return suffix in DICOM_SUFFIXES
    try:
        if not path.is_file():  # opening a pipe would wait for ever
            return False
        with path.open("rb") as file:
            return file.read(132)[128:] == b"DICM"
    except OSError:
        return False


def read_header(path: Path) -> Header:
    """What is needed of a file before its pixels. Raises ValueError if it is damaged."""
    from pydicom import dcmread

    with _failing_as("damaged, or not DICOM"):
        fields = dcmread(path, stop_before_pixels=True, specific_tags=[*IDENTIFIERS, *IMAGE_FIELDS])
        size = fields.get("Columns") or 0, fields.get("Rows") or 0
        kind = fields.get("SOPClassUID") or fields.file_meta.get("MediaStorageSOPClassUID")
        # A file that is cut off has no size, but its kind still says that it should be an image.
        is_image = "Image" in kind.name if kind and kind.keyword else all(size) or not kind
        has_window = _has_window(fields) or "VOILUTSequence" in fields
        is_deep = (fields.get("BitsAllocated") or 0) > 8 and not has_window
        return Header(is_image, size, is_deep, _patient(fields))


def read_pixels(path: Path) -> tuple[np.ndarray, bool]:
    """The first frame, as (height, width) or (height, width, 3), and whether zero is white.

    It is 8-bit if the file has a window, and may be deep if not.
    """
    from pydicom import dcmread
    from pydicom.pixels import apply_color_lut, pixel_array

    problem = "damaged, or not a DICOM image"
    with _failing_as(problem):
        dataset = dcmread(path)
        syntax = dataset.file_meta.TransferSyntaxUID
        if syntax.is_compressed:
            problem = (
                f"cannot undo its compression, {syntax.name}: it is damaged, or needs a decoder "
                "from `pip install python-gdcm`"
            )
    with _failing_as(problem):
        stored = pixel_array(dataset, index=0)
    with _failing_as("its DICOM window or palette is not valid"):
        colours = dataset.PhotometricInterpretation
        if colours == "PALETTE COLOR":
            return to_8_bits(apply_color_lut(stored, dataset)[..., :3]), False
        if stored.ndim == 3:
            return stored, False
        return _windowed(stored, dataset), colours == "MONOCHROME1"


def _windowed(stored: np.ndarray, dataset: Dataset) -> np.ndarray:
    """Rescales to the scanner's units, such as Hounsfield's, then shows the window among them."""
    from pydicom.pixels import apply_modality_lut, apply_voi, apply_windowing

    values = apply_modality_lut(stored, dataset)
    if _has_window(dataset):
        # The range that pydicom gives depends on the header, so we ask it for the two ends.
        ends = apply_windowing(np.array([-np.inf, np.inf]), dataset)
        shares = (apply_windowing(values, dataset) - ends[0]) / (ends[1] - ends[0])
        return to_8_bits(shares, Scale(0, 1))
    if tables := dataset.get("VOILUTSequence"):  # a curve in place of a window
        bits = tables[0].LUTDescriptor[2]
        return to_8_bits(apply_voi(values.astype(int), dataset), Scale(0, 2**bits - 1))
    return stored if stored.dtype == np.uint8 else values


def _has_window(dataset: Dataset) -> bool:
    return dataset.get("WindowCenter") is not None and bool(dataset.get("WindowWidth"))


def _patient(dataset: Dataset) -> str:
    for keyword in IDENTIFIERS:
        # The bytes as stored: in parsing them, pydicom would warn of a malformed value and show it.
        element = dataset.get_item(keyword)
        stored = element.value if element is not None and element.value else b""
        text = stored.decode("latin-1").strip("\0 ").lower()
        if not re.fullmatch(PLACEHOLDER, text):
            return text
    return ""


@contextmanager
def _failing_as(problem: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError, PermissionError, MemoryError:
        raise
    except Exception:  # a damaged file can make pydicom raise nearly anything
        raise ValueError(problem) from None
