"""A digest of values and of the code that would act on them."""

import dataclasses
import hashlib
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from functools import cache, cached_property, partial
from importlib.metadata import version
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import joblib
import numpy as np

LIBRARIES = ("numpy", "scipy", "pandas", "pillow", "scikit-image", "scikit-learn", "torch", "timm")
_INSTALLED = tuple(sysconfig.get_path(key) for key in ("stdlib", "purelib", "platlib"))
# These change how work is shown and stored, never its result.
_PLUMBING = {f"secondlook.{name}" for name in ("cache", "files", "fingerprint", "progress")}


@cache
def library_versions() -> dict[str, str]:
    import cv2  # its distribution has several names

    found = {name: version(name) for name in LIBRARIES}
    return {"python": sys.version.split()[0], "opencv": cv2.__version__, **found}


def fingerprint(*values: object) -> str:
    """Equal for equal content.

    A function or class of this project or of a notebook counts by its code and by every function,
    class and constant that the code names, however deep. Library code counts by name and version.
    """
    digest = hashlib.sha256()
    for chunk in _chunks((values, library_versions()), {}):
        digest.update(chunk)
    return digest.hexdigest()[:32]


def _chunks(value: Any, seen: dict[int, int]) -> Iterator[bytes | memoryview]:
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield f"array {value.dtype} {value.shape};".encode()
        yield np.ascontiguousarray(value).reshape(-1).view(np.uint8).data
    elif value is None or isinstance(value, str | bytes | int | float | np.generic):
        yield f"{value!r};".encode()
    else:
        parts = _parts(value, seen)
        yield f"{type(value).__name__} {len(parts)};".encode()
        for part in parts:
            yield from _chunks(part, seen)


def _parts(value: Any, seen: dict[int, int]) -> list[Any]:
    """What a value is made of."""
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, cached_property):
        return [value.func]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if isinstance(value, ModuleType):
        return [value.__name__]
    if isinstance(value, FunctionType | type):
        if not _is_ours(value.__module__):
            return [value.__module__, value.__qualname__]
        if id(value) in seen:
            return [seen[id(value)]]
        seen[id(value)] = len(seen)
        return _class_parts(value) if isinstance(value, type) else _function_parts(value)
    if hasattr(value, "__wrapped__"):
        return [value.__wrapped__]
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return [type(value), {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}]
    if _is_ours(type(value).__module__):
        return [type(value), vars(value)]
    return [joblib.hash(value)]


def _function_parts(function: FunctionType) -> list[Any]:
    if hasattr(function, "__wrapped__") and function.__globals__["__name__"] in _PLUMBING:
        return [function.__wrapped__]
    code = function.__code__
    names = sorted(_names(code))
    used = {name: function.__globals__[name] for name in names if name in function.__globals__}
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    members = [
        {name: vars(module)[name] for name in names if name in vars(module)}
        for module in [*used.values(), *enclosed]
        if isinstance(module, ModuleType) and _is_ours(module.__name__)
    ]
    constants = [None if c is function.__doc__ else c for c in code.co_consts]
    defaults = function.__defaults__, function.__kwdefaults__
    return [code.co_code, code.co_names, constants, defaults, enclosed, used, members]


def _class_parts(cls: type) -> list[Any]:
    # A dataclass's generated methods add nothing to its fields.
    generated = ("__repr__", "__eq__", "__setattr__", "__delattr__", "__hash__", "__replace__")
    members = {
        name: member
        for name, member in vars(cls).items()
        if name not in generated
        and name != "_abc_impl"
        and (not name.startswith("__") or isinstance(member, FunctionType))
    }
    return [cls.__qualname__, cls.__bases__, members]


def _names(code: CodeType) -> set[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def _is_ours(module: str) -> bool:
    if module == "__main__" or module.partition(".")[0] == "secondlook":
        return module not in _PLUMBING
    if module not in sys.modules:
        return True
    file = getattr(sys.modules[module], "__file__", None)
    return file is not None and not file.startswith(_INSTALLED)
