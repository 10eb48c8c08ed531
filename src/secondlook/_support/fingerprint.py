"""A digest of values and of the code that would act on them."""

import dataclasses
import dis
import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from secondlook._support.libraries import is_library, library_versions, origin, other_versions

# These modules change how work is shown and stored, never its result.
_PLUMBING = "secondlook._support."
# What Python, dataclasses and abc put in a class adds nothing to its fields.
_GENERATED = {
    "__annotate__",
    "__annotate_func__",
    "__delattr__",
    "__replace__",
    "__repr__",
    "__setattr__",
    "_abc_impl",
}
_GLOBAL_READS = "LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"

# By id, each object's number and the object itself, which keeps the id from being reused.
Seen = dict[int, tuple[int, object]]


class OpaqueError(Exception):
    """A value, such as an open file, has content that cannot be looked at."""


def fingerprint(*values: object) -> str:
    """32 hexadecimal digits that are equal for equal content.

    A function or class of this project or of a notebook counts by its code and by every function,
    class and constant that the code names, however deep. Library code counts by name and version.
    Raises `OpaqueError`, and no other error, if a value cannot be read.
    """
    digest = hashlib.sha256()
    try:
        for chunk in _chunks((values, library_versions()), {}):
            digest.update(chunk)
    except Exception as error:  # reading an object runs its own code, which can raise anything
        raise OpaqueError(f"{type(error).__name__}: {error}") from error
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
    if isinstance(value, re.Pattern):
        return [value.pattern, value.flags]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, cached_property):
        return [value.func]
    if isinstance(value, CodeType):
        return _code_parts(value)
    if isinstance(value, ModuleType):
        return [value.__name__, other_versions(value.__name__)]
    if isinstance(value, FunctionType | type) and not _is_ours(value.__module__):
        return [value.__module__, value.__qualname__, other_versions(value.__module__)]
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
    # What pickle would store, except that functions inside it count by their code.
    recipe = value.__name__ if isinstance(value, np.ufunc) else value.__reduce_ex__(4)
    if isinstance(recipe, str):
        module = getattr(value, "__module__", None)
        return [module, recipe, other_versions(module)]
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]


def _code_parts(code: CodeType) -> list[Any]:
    """The instructions, without the file and line numbers, which change no result."""
    versions = [other_versions(name) for name in _named(code, "IMPORT_NAME")]
    names = code.co_names, code.co_varnames
    return [code.co_code, code.co_exceptiontable, names, code.co_consts, versions]


def _function_parts(function: FunctionType) -> list[Any]:
    code, scope = function.__code__, function.__globals__
    if hasattr(function, "__wrapped__") and scope["__name__"].startswith(_PLUMBING):
        return [function.__wrapped__]
    if scope.get("__name__") == "torch.optim.optimizer":
        # PyTorch wraps an optimiser's `step` when the first instance is made.
        return _function_parts(vars(function)["__wrapped__"])
    used = {name: scope[name] for name in _named(code, *_GLOBAL_READS) if name in scope}
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    attributes = _named(code, "LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")
    imported = [
        __import__(name, fromlist=fromlist)
        for name in _named(code, "IMPORT_NAME")
        if _is_ours(name) and origin(name)
        for fromlist in ((), attributes)
    ]
    members = _members([*used.values(), *enclosed, *imported], attributes, set())
    constants = tuple(None if c is function.__doc__ else c for c in code.co_consts)
    defaults = function.__defaults__, function.__kwdefaults__
    return [code.replace(co_consts=constants), defaults, vars(function), enclosed, used, members]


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
    """Whether a module counts by its code, and not by its name and version."""
    return not (is_library(module) or (module or "").startswith(_PLUMBING))
