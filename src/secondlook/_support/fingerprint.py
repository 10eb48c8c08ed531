"""A digest of values and of the code that would act on them."""

import dataclasses
import dis
import hashlib
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from importlib.metadata import version
from importlib.util import find_spec
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

LIBRARIES = ("numpy", "scipy", "pandas", "pillow", "scikit-image", "scikit-learn", "torch", "timm")
_INSTALLED = tuple(sysconfig.get_path(key) for key in ("stdlib", "purelib", "platlib"))
# These change how work is shown and stored, never its result.
_PLUMBING = {
    f"secondlook._support.{name}" for name in ("cache", "files", "fingerprint", "progress")
}
# What dataclasses and abc put in a class adds nothing to its fields.
_GENERATED = {"__repr__", "__setattr__", "__delattr__", "__replace__", "_abc_impl"}

# By id, each object's number and the object itself, which keeps the id from being reused.
Seen = dict[int, tuple[int, object]]


class OpaqueError(Exception):
    """A value, such as an open file, has content that cannot be looked at."""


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


def _chunks(value: Any, seen: Seen) -> Iterator[bytes | memoryview]:
    if type(value) is np.ndarray and not value.dtype.hasobject:
        yield f"array {value.dtype} {value.shape};".encode()
        yield np.ascontiguousarray(value).reshape(-1).view(np.uint8).data
    elif value is None or isinstance(value, str | bytes | int | float | np.generic):
        yield f"{value!r};".encode()
    else:
        parts = _parts(value, seen)
        yield f"{type(value).__name__} {len(parts)};".encode()
        for part in parts:
            yield from _chunks(part, seen)


def _parts(value: Any, seen: Seen) -> list[Any]:
    """What a value is made of."""
    if type(value) in (list, tuple):
        return list(value)
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, cached_property):
        return [value.func]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_varnames, value.co_consts]
    if isinstance(value, ModuleType):
        return [value.__name__]
    if isinstance(value, FunctionType | type) and not _is_ours(value.__module__):
        return [value.__module__, value.__qualname__]
    if id(value) in seen:
        return [seen[id(value)][0]]
    seen[id(value)] = len(seen), value
    if isinstance(value, type):
        return _class_parts(value)
    if isinstance(value, FunctionType):
        return _function_parts(value)
    return _object_parts(value)


def _object_parts(value: Any) -> list[Any]:
    if hasattr(value, "cache_info"):
        return [value.__wrapped__]
    if dataclasses.is_dataclass(value):
        return [type(value), {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}]
    try:
        # What pickle would store, except that functions inside it count by their code.
        recipe = value.__name__ if isinstance(value, np.ufunc) else value.__reduce_ex__(4)
    except (TypeError, NotImplementedError):
        raise OpaqueError(type(value).__name__) from None
    if isinstance(recipe, str):
        return [getattr(value, "__module__", None), recipe]
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]


def _function_parts(function: FunctionType) -> list[Any]:
    if hasattr(function, "__wrapped__") and function.__globals__["__name__"] in _PLUMBING:
        return [function.__wrapped__]
    if function.__globals__["__name__"] == "torch.optim.optimizer":
        # PyTorch wraps an optimiser's `step` when the first instance is made.
        return _function_parts(vars(function)["__wrapped__"])
    code, scope = function.__code__, function.__globals__
    used = {name: scope[name] for name in _named(code, "LOAD_GLOBAL", "LOAD_NAME") if name in scope}
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    attributes = _named(code, "LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")
    imported = [
        __import__(name, fromlist=fromlist)
        for name in _named(code, "IMPORT_NAME")
        if _is_ours(name) and _origin(name)
        for fromlist in ((), attributes)
    ]
    members = _members([*used.values(), *enclosed, *imported], attributes, set())
    constants = [None if c is function.__doc__ else c for c in code.co_consts]
    defaults = function.__defaults__, function.__kwdefaults__
    return [
        code.replace(co_consts=()),
        constants,
        defaults,
        vars(function),
        enclosed,
        used,
        members,
    ]


def _members(values: Iterable[Any], attributes: tuple[str, ...], visited: set[str]) -> list[Any]:
    """What these attribute names reach in those of the values that are our modules."""
    found: list[Any] = []
    for module in values:
        if isinstance(module, ModuleType) and module.__name__ not in visited:
            visited.add(module.__name__)
            if _is_ours(module.__name__):
                reached = {name: vars(module)[name] for name in attributes if name in vars(module)}
                found += [reached, _members(reached.values(), attributes, visited)]
    return found


def _class_parts(cls: type) -> list[Any]:
    members = {
        name: member
        for name, member in vars(cls).items()
        if name not in _GENERATED and (not name.startswith("__") or callable(member))
    }
    return [cls.__qualname__, cls.__bases__, members]


@cache
def _named(code: CodeType, *operations: str) -> tuple[str, ...]:
    """The names that these operations act on, in the code and in the code nested in it."""
    names = {step.argval for step in dis.get_instructions(code) if step.opname in operations}
    inner = (_named(c, *operations) for c in code.co_consts if isinstance(c, CodeType))
    return tuple(sorted(names.union(*inner)))


def _is_ours(module: str | None) -> bool:
    """Whether a module is this project's or the user's, and not Python's or an installed one."""
    if not module or module.partition(".")[0] in ("__main__", "secondlook"):
        return module not in _PLUMBING
    return not (_origin(module) or "").startswith(("built-in", "frozen", *_INSTALLED))


@cache
def _origin(module: str) -> str | None:
    """Where a module's top package lives, found without importing it."""
    try:
        spec = find_spec(module.partition(".")[0])
    except ValueError:  # made in memory
        return None
    if spec is None:
        return None
    return spec.origin or next(iter(spec.submodule_search_locations or ()), None)
