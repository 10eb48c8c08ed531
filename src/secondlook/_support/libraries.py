"""Which modules are libraries, and which versions of them are installed."""

import os
import sys
from functools import cache
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from importlib.util import find_spec
from pathlib import Path

# The numerical libraries, by the name to import and the name to install.
LIBRARIES = {
    "numpy": "numpy",
    "scipy": "scipy",
    "pandas": "pandas",
    "PIL": "pillow",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "torch": "torch",
    "timm": "timm",
}
_STANDARD_LIBRARY = Path(os.__file__).resolve().parent
_INSTALL_FOLDERS = {"site-packages", "dist-packages"}


@cache
def library_versions() -> dict[str, str]:
    """The versions of Python and of the numerical libraries, by name."""
    import cv2  # its distribution has several names

    found = {name: version(name) for name in LIBRARIES.values()}
    return {"python": sys.version.split()[0], "opencv": cv2.__version__, **found}


@cache
def other_versions(module: str | None) -> tuple[str, ...]:
    """The versions of what installed a module, unless `library_versions` covers it."""
    package = (module or "").partition(".")[0]
    covered = {"secondlook", "cv2", *LIBRARIES, *sys.stdlib_module_names}
    if package in covered or not is_library(package):
        return ()
    try:
        return (version(package),)
    except PackageNotFoundError:  # it has another name, as PyYAML has for `yaml`
        return tuple(version(name) for name in _distributions().get(package, []))


def is_library(module: str | None) -> bool:
    """Whether a module is Python's or was installed, and so is not this project's or the user's."""
    package = (module or "").partition(".")[0]
    if package in ("__main__", "secondlook") or (found := origin(package)) is None:
        return False
    return found in ("built-in", "frozen") or _is_installed(package, Path(found))


@cache
def origin(module: str) -> str | None:
    """Where a module's top package lives, found without importing it."""
    try:
        spec = find_spec(module.partition(".")[0])
    except ValueError:  # made in memory
        return None
    if spec is None:
        return None
    return spec.origin or next(iter(spec.submodule_search_locations or ()), None)


@cache
def _is_installed(package: str, path: Path) -> bool:
    # Homebrew reaches Python through links, so only resolved paths can be compared.
    if path.resolve().is_relative_to(_STANDARD_LIBRARY) or _INSTALL_FOLDERS & set(path.parts):
        return True
    if path.suffix in (".so", ".pyd"):  # compiled, so there is no code to read
        return True
    # `pip install --target` can put a package anywhere, with its record beside it.
    folder = path.parents[1] if path.name == "__init__.py" else path.parent
    records = (record.read_text("utf-8") for record in folder.glob("*.dist-info/RECORD"))
    return any(f"\n{package}{end}" in f"\n{text}" for text in records for end in ("/", ".py,"))


# This reads every installed package's list of files, which takes half a second.
_distributions = cache(packages_distributions)
