"""The brain chapter's experiments: which model meets which split, with which seed."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from secondlook.evaluation.fidelity import Fidelity
from secondlook.runs.experiments.plan import Experiment, Part, Plan
from secondlook.studies.brain.architectures import LENET, PRETRAINED, SSDHR

if TYPE_CHECKING:
    from secondlook.studies.brain.settings import Settings

FOLDS = 5
# Our method was designed on the training folder's images in this many folds of patients.
DESIGN_FOLDS = 3
OFFICIAL = "official"
LADDER = SHUFFLED, TWINS, PATIENTS = "shuffled", "twins", "patients"
CONTEST, FROZEN, FINE_TUNED = "contest", "frozen", "fine-tuned"
NEAREST, SIZE_ONLY, BEST = "nearest neighbour", "image size only", "best"
OTHER_SEEDS, NO_ATTENTION, NO_CENTRE_LOSS = "other seeds", "no attention", "no centre loss"
# What each variant of the ablation changes in SSDHR's `Design`.
ABLATIONS: dict[str, dict[str, Any]] = {
    NO_ATTENTION: {"attention": False},
    NO_CENTRE_LOSS: {"lambdas": (0, 0)},
    OTHER_SEEDS: {},
    "no reconstruction": {"reconstruction": False},
    "no AdaCos": {"adacos": False},
    "no 7×7 branch": {"kernels": (3,)},
    "summed errors": {"summed_errors": True},
}


def stricter_split(limit: float) -> str:
    return f"patients, alike from {limit:g}"


def plan(settings: Settings) -> Plan:
    scale: Fidelity = "paper's scale" if settings.profile == "paper" else "scaled down"
    files = Experiment("files", settings=_of(settings, "images", "stricter"))
    return {
        "files": Part([files], "", "paper's scale", is_light=True, is_needed=True),
        "SSDHR": _ssdhr(settings, scale),
        "simple": _simple(settings),
        "best": _best(settings),
        "frozen": _frozen(settings),
        "contest": _contest(settings, scale),
        "fine-tuned": _fine_tuned(settings, scale),
        "ablation": _ablation(settings, scale),
    }


def _ssdhr(settings: Settings, scale: Fidelity) -> Part:
    own = _of(settings, "size", "width", "epochs", "groups", "lambda1", "lambda2")
    seeds = [settings.seed + repeat for repeat in range(settings.seeds)]
    return Part(
        [
            *(Experiment(SSDHR, "", OFFICIAL, 1, seed, own) for seed in seeds),
            *_folds(SSDHR, "", reversed(LADDER), settings.ssdhr_folds, own),
        ],
        f"{settings.size} px, width {settings.width}, {settings.epochs} epochs; "
        f"{settings.ssdhr_folds} of {FOLDS} folds; seeds on the official split: {settings.seeds}",
        scale,
    )


def _simple(settings: Settings) -> Part:
    splits = OFFICIAL, *LADDER
    return Part(
        [
            *_folds(NEAREST, "", splits, FOLDS, _of(settings)),
            *_folds(SIZE_ONLY, "", splits, FOLDS, _of(settings)),
            *_folds(LENET, "", splits, settings.folds, _of(settings, "epochs")),
        ],
        f"two trivial models; LeNet-5 at 32 px for {settings.epochs} epochs, "
        f"on {settings.folds} of {FOLDS} folds",
        "paper's scale",
        is_light=True,
    )


def _best(settings: Settings) -> Part:
    own = _of(settings, "attention_backbone", "attention_size", "attention_epochs", "views")
    others = TWINS, SHUFFLED, *map(stricter_split, settings.stricter)
    return Part(
        [
            *_folds(BEST, "", (OFFICIAL, PATIENTS), FOLDS, own),  # so every image has a prediction
            *_folds(BEST, "", others, settings.folds, own),
        ],
        f"DINOv2-{settings.attention_backbone} at {settings.attention_size} px, "
        f"{settings.views} views, {settings.attention_epochs} epochs; all the folds of patients, "
        f"and {settings.folds} of {FOLDS} on the other splits",
        "paper's scale",
        is_light=True,
    )


def _frozen(settings: Settings) -> Part:
    own, wanted = _of(settings, "baseline_size", "head_epochs"), settings.baselines
    models = [model for name in wanted for model in (PRETRAINED[name], PRETRAINED[name].relative)]
    return Part(
        [
            experiment
            for model in filter(None, models)
            for experiment in _folds(model.name, FROZEN, (OFFICIAL, *LADDER), settings.folds, own)
        ],
        f"pretrained, {settings.baseline_size} px, heads trained for {settings.head_epochs} "
        f"epochs; {settings.folds} of {FOLDS} folds; a relative stands in for missing weights",
        "substitute",
        is_light=True,
    )


def _contest(settings: Settings, scale: Fidelity) -> Part:
    own = _of(settings, "contest_size", "contest_epochs")
    designed = own | _of(settings, "width", "groups", "lambda1", "lambda2")
    names = [SSDHR, LENET, *(PRETRAINED[name].name for name in settings.trained_baselines)]
    return Part(
        [
            Experiment(
                name, CONTEST, OFFICIAL, 1, settings.seed, designed if name == SSDHR else own
            )
            for name in names
        ],
        f"from scratch, {settings.contest_size} px, {settings.contest_epochs} epochs; "
        "the official split, one seed",
        scale,
    )


def _fine_tuned(settings: Settings, scale: Fidelity) -> Part:
    own, splits = _of(settings, "tuning_size", "tuning_epochs"), (OFFICIAL, PATIENTS)
    return Part(
        [
            experiment
            for name in settings.trained_baselines
            for experiment in _folds(PRETRAINED[name].name, FINE_TUNED, splits, settings.folds, own)
        ],
        f"pretrained, {settings.tuning_size} px, {settings.tuning_epochs} epochs; "
        f"{settings.folds} of {FOLDS} folds; only those whose weights can be had",
        scale,
    )


def _ablation(settings: Settings, scale: Fidelity) -> Part:
    whole = _of(settings, "size", "width", "epochs", "groups", "lambda1", "lambda2")
    own = whole | {key: getattr(settings, f"ablation_{key}") for key in ("size", "width", "epochs")}
    count = settings.ablation_folds
    # At SSDHR's own size, the whole network has been trained already.
    experiments = _folds(SSDHR, "" if own == whole else "whole", [PATIENTS], count, own)
    for variant in ABLATIONS:
        shift = FOLDS if variant == OTHER_SEEDS else 0
        experiments += _folds(SSDHR, variant, [PATIENTS], count, own, shift)
    return Part(
        experiments,
        f"{own['size']} px, width {own['width']}, {own['epochs']} epochs; {count} of {FOLDS} folds",
        scale,
    )


def _folds(
    model: str, variant: str, splits: Iterable[str], count: int, own: dict[str, Any], shift: int = 0
) -> list[Experiment]:
    """Each fold has a seed of its own. The official split has only one fold."""
    return [
        Experiment(model, variant, split, fold + 1, own["seed"] + fold + shift, own)
        for split in splits
        for fold in range(1 if split == OFFICIAL else count)
    ]


def _of(settings: Settings, *names: str) -> dict[str, Any]:
    """The images and the seed make the splits, so they bear on every experiment."""
    return {name: getattr(settings, name) for name in ("images", "seed", *names)}
