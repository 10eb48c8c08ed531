"""The retina chapter's experiments: which network meets which enhancement, on which split."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from secondlook.evaluation.fidelity import Fidelity
from secondlook.runs.experiments.plan import Experiment, Part, Plan

if TYPE_CHECKING:
    from secondlook.studies.retina.settings import Settings

FOLDS = 5
SCENARIOS = PLAIN, CLAHE, BOTH = "no enhancement", "CLAHE", "CLAHE and Real-ESRGAN"
AS_PUBLISHED, SOUND = "as_published", "sound"
ROLES = BACKBONE, RIVAL = "backbone", "rival"
BEST, KERNEL, ATTENTION, BLIND = "best", "kernel", "attention", "no retina"
ENHANCED_FIRST = "enhanced first"


def plan(settings: "Settings") -> Plan:
    scale: Fidelity = "paper's scale" if settings.profile == "paper" else "scaled down"
    if "efficientnet_b7" not in settings.backbone:
        scale = "substitute"
    files = Experiment("files", settings=_of(settings))
    return {
        "files": Part([files], "", "paper's scale", is_light=True, is_needed=True),
        "frozen": _frozen(settings, scale),
        "fine-tuned": _fine_tuned(settings, scale),
        "best": _best(settings),
        "no retina": Part(
            _trials(BLIND, "", _of(settings), published=0, folds=settings.folds),
            f"a random forest; {settings.folds} of {FOLDS} folds",
            "paper's scale",
            is_light=True,
        ),
        "clip limits": _clip_limits(settings, scale),
        "rates": _rates(settings, scale),
        "order": _order(settings, scale),
        "copies": _copies(settings, scale),
        "lesions": Part(
            [Experiment("lesions", settings=_of(settings, "clip_limit", "lesion_sample"))],
            f"{settings.lesion_sample} of IDRiD's 81 images with masks",
            "paper's scale",
        ),
    }


def short_name(network: str) -> str:
    """A timm name without its weights' tag."""
    return network.partition(".")[0]


def _frozen(settings: "Settings", scale: Fidelity) -> Part:
    return Part(
        [
            experiment
            for role in ROLES
            for scenario in SCENARIOS
            for experiment in _heads(settings, role, scenario, settings.repeats, settings.repeats)
        ],
        f"the backbone is {short_name(settings.backbone)} and its rival "
        f"{short_name(settings.rival)}, at {settings.size} px; Real-ESRGAN is the "
        f"{settings.esrgan_model} model; heads train for at most {settings.epochs} epochs; "
        f"{settings.folds} of {FOLDS} folds; seeds: {settings.repeats}",
        scale,
        is_light=True,
    )


def _fine_tuned(settings: "Settings", scale: Fidelity) -> Part:
    schedule = _of(settings, "tuning_epochs", "anneal", "learning_rate", "batch_size")
    if not settings.anneal:
        schedule |= _of(settings, "tuning_patience")
    shares = {BACKBONE: settings.trained_share, RIVAL: settings.rival_share}
    repeats, experiments = settings.tuning_repeats, []
    for role, share in shares.items():
        for scenario in SCENARIOS:
            own = _inputs(settings, role, scenario) | schedule | {"trained_share": share}
            name = f"{role}, fine-tuned"
            experiments += _trials(name, scenario, own, repeats, settings.folds, repeats)
    return Part(
        experiments,
        f"the same networks; {shares[BACKBONE]:.0%} of the backbone's weights and "
        f"{shares[RIVAL]:.0%} of the rival's train for {'' if settings.anneal else 'at most '}"
        f"{settings.tuning_epochs} epochs; {settings.folds} of {FOLDS} folds; seeds: {repeats}",
        scale,
    )


def _best(settings: "Settings") -> Part:
    members = {
        KERNEL: _of(settings, "experts"),
        ATTENTION: _of(settings, "attention_size", "attention_epochs"),
    }
    for network in settings.tuned_members:
        members[short_name(network)] = _of(settings, "member_epochs") | {"network": network}
    tuned = "".join(f"; {short_name(name)}, fine-tuned" for name in settings.tuned_members)
    return Part(
        [
            experiment
            for member, own in members.items()
            for experiment in _trials(BEST, member, own, published=0, folds=settings.folds)
        ],
        f"a kernel model on {' and '.join(map(short_name, settings.experts))}; attention on "
        f"DINOv2-small at {settings.attention_size} px{tuned}; {settings.folds} of {FOLDS} folds",
        "paper's scale",
        is_light=True,
    )


def _clip_limits(settings: "Settings", scale: Fidelity) -> Part:
    return Part(
        [
            experiment
            for limit in sorted({*settings.clip_limits, settings.clip_limit})
            for experiment in _heads(
                settings, BACKBONE, CLAHE, settings.repeats, 1, clip_limit=limit
            )
        ],
        "the frozen backbone; one seed on the folds",
        scale,
        is_light=True,
    )


def _rates(settings: "Settings", scale: Fidelity) -> Part:
    return Part(
        [
            experiment
            for scenario in SCENARIOS
            for rate in sorted({*settings.learning_rates, settings.learning_rate})
            for experiment in _heads(settings, BACKBONE, scenario, 1, 1, learning_rate=rate)
        ],
        "the frozen backbone; one seed",
        scale,
        is_light=True,
    )


def _order(settings: "Settings", scale: Fidelity) -> Part:
    repeats = settings.repeats
    return Part(
        [
            experiment
            for scenario in (CLAHE, BOTH)
            for experiment in _heads(
                settings, BACKBONE, scenario, repeats, repeats, enhanced_first=True
            )
        ],
        "the frozen backbone, with copies made from enhanced images",
        scale,
        is_light=True,
    )


def _copies(settings: "Settings", scale: Fidelity) -> Part:
    versions = {name: _inputs(settings, BACKBONE, name) for name in SCENARIOS}
    for name in (CLAHE, BOTH):
        versions[f"{name}, {ENHANCED_FIRST}"] = versions[name] | {"enhanced_first": True}
    return Part(
        [Experiment("copy detector", name, settings=own) for name, own in versions.items()],
        "logistic regression on the frozen backbone's features",
        scale,
        is_light=True,
    )


def _heads(
    settings: "Settings", role: str, scenario: str, published: int, seeds: int, **changes: Any
) -> Sequence[Experiment]:
    """A change that changes nothing gives the experiments of the part `frozen`."""
    usual = _inputs(settings, role, scenario)
    usual |= _of(settings, "epochs", "patience", "learning_rate", "batch_size")
    words = [
        name.replace("_", " ") if value is True else f"{name.replace('_', ' ')} {value:g}"
        for name, value in changes.items()
        if value != usual[name]
    ]
    name = ", ".join([role, "frozen", *words])
    return _trials(name, scenario, usual | changes, published, settings.folds, seeds)


def _trials(
    model: str, variant: str, own: dict[str, Any], published: int, folds: int, seeds: int = 1
) -> list[Experiment]:
    """As published, each seed tests another tenth. Each sound fold has seeds of its own."""
    first = own["seed"]
    return [
        *(
            Experiment(model, variant, AS_PUBLISHED, n + 1, first + n, own)
            for n in range(published)
        ),
        *(
            Experiment(model, variant, SOUND, fold + 1, first + fold + FOLDS * repeat, own)
            for repeat in range(seeds)
            for fold in range(folds)
        ),
    ]


def _inputs(settings: "Settings", role: str, scenario: str) -> dict[str, Any]:
    """What a network is shown."""
    return _of(settings, "size", "clip_limit", "esrgan_model") | {
        "role": role,
        "network": getattr(settings, role),
        "scenario": scenario,
        "enhanced_first": False,
    }


def _of(settings: "Settings", *names: str) -> dict[str, Any]:
    """The images and the seed make the splits, so they bear on every experiment."""
    return {name: getattr(settings, name) for name in ("images", "clinic_images", "seed", *names)}
