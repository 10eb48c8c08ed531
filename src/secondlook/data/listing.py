"""Finding the files in a folder, and the images among them."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from secondlook._support.progress import progress
from secondlook.data.dicom import DICOM_SUFFIXES, is_dicom, read_header
from secondlook.errors import InputError, listing

MOST_IMAGES = 200_000
SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", *DICOM_SUFFIXES}
CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}
# Pictures that we do not read. Passing over them would shrink the set unseen.
OTHER_PICTURES = {
    *(".heic", ".heif", ".avif", ".gif", ".jfif", ".jp2", ".jxl", ".pgm", ".ppm", ".psd"),
    *(".nii", ".dng", ".cr2", ".cr3", ".nef", ".arw"),
}


class Contents(NamedTuple):
    images: list[Path]
    others: list[Path]
    dicom_patients: list[str]  # for each image, or empty; never to be shown or stored


def is_clutter(relative: Path) -> bool:
    """Whether a path is something that an operating system or an editor left behind."""
    return any(part.startswith(".") or part.lower() in CLUTTER for part in relative.parts)


def find_files(folder: Path) -> list[Path]:
    """Every file at any depth below `folder`, sorted."""

    def stop(error: OSError) -> None:
        raise InputError(f"Cannot list {error.filename}: {error.strerror}.")

    found = []
    # For each folder still to visit, the real places of itself and of those that led to it.
    trails = {folder: [folder.resolve()]}
    for parent, folders, names in os.walk(folder, onerror=stop, followlinks=True):
        folders[:] = [name for name in folders if not is_clutter(Path(name))]
        trail = trails.pop(Path(parent))
        for inner in (Path(parent, name) for name in folders):
            if any(place.is_relative_to(inner.resolve()) for place in trail):
                raise InputError(f"{inner} is a link that leads back to a folder that holds it.")
            trails[inner] = [*trail, inner.resolve()]
        found += [Path(parent, name) for name in names if not is_clutter(Path(name))]
    for link in filter(Path.is_symlink, found):
        if Path(os.path.realpath(link)).is_symlink():
            raise InputError(f"{link} is a link that leads back to itself.")
    # By their parts: Windows sorts paths without regard to case, which would change the folds.
    return sorted(found, key=lambda path: path.parts)


def find_images(folder: Path) -> list[Path]:
    return _sort_out(find_files(folder)).images


def shared_depth(folders: Sequence[tuple[str, ...]]) -> int:
    """How many outer folders all of these lists of folders have in common."""
    return len(os.path.commonprefix(folders))  # noqa: RUF071, as these are not strings


def list_images(folder: Path, most: int = MOST_IMAGES) -> tuple[list[Path], list[Path]]:
    """The images below a folder, and its other files."""
    images, others, _ = list_contents(folder, most)
    return images, others


def list_contents(folder: Path, most: int = MOST_IMAGES) -> Contents:
    """As `list_images`, with the patient that each DICOM image's header names."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    found = find_files(folder)
    if odd := [p.relative_to(folder) for p in found if p.suffix.lower() in OTHER_PICTURES]:
        raise InputError(f"Convert these to JPEG or PNG, or move them away: {listing(odd)}.")
    if garbled := [ascii(path.name) for path in found if re.search("[\ud800-\udfff]", str(path))]:
        raise InputError(f"Rename these, as their paths are not valid text: {listing(garbled)}.")
    contents = _sort_out(found)
    if not contents.images:
        raise InputError(f"There are no images in {folder}.")
    if len(contents.images) > most:
        raise InputError(f"{folder} holds {len(contents.images):,} images; the limit is {most:,}.")
    return contents


def _sort_out(files: list[Path]) -> Contents:
    contents = Contents([], [], [])
    for path in progress(files, "Listing images", leave=False):
        is_image, patient = path.suffix.lower() in SUFFIXES, ""
        if is_dicom(path):
            try:
                header = read_header(path)
                is_image, patient = header.is_image, header.patient
            except OSError, ValueError:  # it is named with the other bad images, when it is read
                is_image = True
        if is_image:
            contents.images.append(path)
            contents.dicom_patients.append(patient)
        else:
            contents.others.append(path)
    return contents
