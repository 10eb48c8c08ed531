"""A notebook's parameters, converted and checked before any work starts."""

import ast
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, get_args, get_origin

import yaml
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from secondlook.errors import InputError, nearest

Profile = Literal["smoke", "quick", "full", "paper"]
PROFILES: tuple[str, ...] = get_args(Profile)  # those that train

# The first line of a notebook's own parameters cell, and of the one that papermill adds.
OWN_CELL, INJECTED_CELL = "# Parameters.", "# Parameters\n"


def _as_list(value: Any) -> Any:
    """papermill passes `[3,4]` and `3,4` as text, and `3` as a number."""
    if isinstance(value, str):
        try:
            return yaml.safe_load(f"[{value.strip().removeprefix('[').removesuffix(']')}]")
        except yaml.YAMLError:
            raise ValueError("write a list like [3,4]") from None
    return value if isinstance(value, list | tuple) else [value]


def folder_name(value: Any) -> Path:
    if isinstance(value, int | float):  # 2027_01_04 has become 20270104, and 007 has become 7
        raise ValueError("papermill read the folder's name as a number. Write ./ before it")
    if not str(value).strip():
        raise ValueError("it is empty")
    return Path(str(value)).expanduser()


def _existing_folder(value: Any) -> Path:
    if (folder := folder_name(value)).is_dir():
        return folder
    beside = [path.name for path in folder.parent.glob("[!.]*") if path.is_dir()]
    hint = f"; the nearest is '{folder.parent / nearest(folder.name, beside)}'" if beside else ""
    raise ValueError(f"there is no such folder{hint}")


AsList = BeforeValidator(_as_list)
InputFolder = Annotated[Path, BeforeValidator(_existing_folder)]


def parameter(help: str, paper: Any, **more: Any) -> Any:
    """Declare a parameter, with its value under the `paper` profile.

    `smoke=`, `quick=` and `full=` give other values to those profiles. Any other keyword is a limit
    of pydantic's, such as `ge=1`.
    """
    by_profile = {profile: more.pop(profile) for profile in PROFILES if profile in more}
    return Field(paper, description=help, json_schema_extra=by_profile, **more)


class StudySettings(BaseModel):
    """What every study takes. A study adds its own, each with `parameter`."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
    study: ClassVar[str]
    profiles: ClassVar[tuple[str, ...]] = PROFILES
    image_folders: ClassVar[tuple[str, ...]] = ("data_dir",)

    profile: Profile = parameter("smoke, quick, full or paper: how much is run", "quick")
    data_dir: InputFolder | None = parameter(
        "the folder of images; else the study's in $SECONDLOOK_DATA, else a download", None
    )
    out_dir: Annotated[Path, BeforeValidator(folder_name)] = parameter(
        "folder for tables, figures and the run record; runs/<study> if not given", None
    )
    seed: int = parameter("seeds the splits, the augmentations and the training", 0, ge=0, lt=2**32)
    device: Literal["auto", "cpu", "cuda", "mps"] = parameter("auto, cpu, cuda or mps", "auto")

    @property
    def allows_substitutes(self) -> bool:
        return self.profile in ("smoke", "quick")

    @property
    def is_limited(self) -> bool:
        """Whether the run trains only some of its experiments."""
        return False

    @classmethod
    def resolve(cls, given: Mapping[str, Any]) -> Self:
        """The profile's settings, overridden by every given value that is not None."""
        refuse_unknown(given, cls.model_fields)
        values = {name: value for name, value in given.items() if value not in (None, "None")}
        profile = str(values.get("profile", "quick"))
        if profile not in cls.profiles:
            raise InputError(
                f"There is no profile '{profile}' for {cls.study}. Did you mean "
                f"'{nearest(profile, cls.profiles)}'? Its profiles are {', '.join(cls.profiles)}."
            )
        try:
            return cls(**cls._defaults(profile) | values)
        except ValidationError as error:
            raise InputError(" ".join(map(_explain, error.errors()))) from None

    @classmethod
    def _defaults(cls, profile: str) -> dict[str, Any]:
        defaults: dict[str, Any] = {"out_dir": Path("runs", cls.study)}
        for name, field in cls.model_fields.items():
            if isinstance(by_profile := field.json_schema_extra, dict) and profile in by_profile:
                defaults[name] = by_profile[profile]
        return defaults

    @classmethod
    def from_notebook(cls, namespace: Mapping[str, Any]) -> Self:
        """Resolve whatever the parameters cells assigned, misspelt names included."""
        names = {name for name in cls.model_fields if name in namespace}
        names |= assigned_parameters(namespace)
        return cls.resolve({name: namespace.get(name) for name in sorted(names)})

    @classmethod
    def parameters_cell(cls) -> str:
        """The notebook's first lines of code, from which papermill takes its help."""
        lines = [f"{OWN_CELL} Leave one at None to take the profile's value.", "# fmt: off"]
        for name, field in cls.model_fields.items():
            kind = get_origin(field.annotation) or field.annotation
            shown = kind.__name__ if kind in (int, float, bool, list) else "str"
            value = field.default if name in StudySettings.model_fields else None
            lines.append(f"{name}: {shown} = {value!r}  # {field.description}")
        return "\n".join(lines)

    def without_paths(self) -> dict[str, Any]:
        """The settings that bear on the results."""
        values = self.model_dump(mode="json")
        return {name: value for name, value in values.items() if not name.endswith("_dir")}

    def changed(self) -> list[str]:
        """The study's own settings that differ from the profile's."""
        usual = self.resolve({"profile": self.profile}).without_paths()
        common = StudySettings.model_fields
        return [
            n for n, value in self.without_paths().items() if n not in common and value != usual[n]
        ]

    @field_validator("*", mode="before")
    @classmethod
    def _no_truth_values_for_numbers(cls, value: Any, info: Any) -> Any:
        if isinstance(value, bool) and cls.model_fields[info.field_name].annotation is not bool:
            raise ValueError("it is not a yes-or-no setting")
        return value

    @model_validator(mode="after")
    def _data_is_only_read(self) -> Self:
        for name in self.image_folders:
            folder = getattr(self, name)
            if folder and self.out_dir.resolve().is_relative_to(folder.resolve()):
                raise ValueError(
                    f"out_dir '{self.out_dir}' is inside {name}, where its figures would be taken "
                    "for data. Choose another out_dir"
                )
        return self


def with_whole_paths(parameters: Mapping[str, str], start: Path) -> dict[str, str]:
    """For a worker, which starts in another folder."""
    return {
        name: str(start / Path(value).expanduser()) if name.endswith("_dir") else value
        for name, value in parameters.items()
    }


def refuse_unknown(given: Iterable[str], known: Collection[str]) -> None:
    hints = [
        f"There is no parameter '{name}'. Did you mean '{nearest(name, known)}'?"
        for name in given
        if name not in known
    ]
    if hints:
        raise InputError(" ".join(hints))


def assigned_parameters(namespace: Mapping[str, Any]) -> set[str]:
    """The names that a running notebook's parameters cells assigned."""
    names: set[str] = set()
    for cell in reversed(namespace.get("In", [])):
        if cell.startswith((OWN_CELL, INJECTED_CELL)):
            names |= _assigned_names(cell)
        if cell.startswith(OWN_CELL):
            break
    return names


def _assigned_names(cell: str) -> set[str]:
    names = (node for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _explain(problem: Any) -> str:
    reason = problem["msg"].removeprefix("Value error, ")
    if not problem["loc"]:
        return f"{reason}."
    return (
        f"Bad value '{problem['input']}' for {problem['loc'][0]}: {reason[0].lower()}{reason[1:]}."
    )
