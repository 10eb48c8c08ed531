"""A reader's network in SSDHR's place, and SSDHR's recorded side of the comparison."""

import copy
from functools import partial

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from secondlook._support.fingerprint import fingerprint
from secondlook.data.imageset import ImageSet
from secondlook.errors import InputError
from secondlook.evaluation.predictions import probabilities, with_numbers
from secondlook.runs.experiments import recorded, store
from secondlook.studies.brain import dataset
from secondlook.studies.brain.plan import PATIENTS
from secondlook.studies.brain.ssdhr import SSDHR
from secondlook.studies.brain.trial_settings import TrialSettings
from secondlook.training.backbones import Backbone, with_weights_tag
from secondlook.training.classifier import Build, Classifier
from secondlook.trying.candidates import Candidate, explained


class Contender(Classifier):
    """Any network that scores each class. One that wants colour gets the grey three times."""

    selected_by = SSDHR.selected_by

    def __init__(self, network: nn.Module, memory_format: torch.memory_format) -> None:
        super().__init__()
        self.network, self.memory_format = network, memory_format
        first = next((own for own in network.modules() if isinstance(own, nn.Conv2d)), None)
        self.channels = 3 if first is not None and first.in_channels == 3 else 1

    def forward(self, images: Tensor) -> Tensor:
        return self.network(images.repeat(1, self.channels, 1, 1))


def try_once(candidate: Candidate, size: int) -> None:
    """Before any data is read, so that a mistake is told at once."""
    if candidate.file:
        from_function(candidate, len(dataset.FOLDERS), size)
    else:
        with_weights_tag(candidate.name)


def from_function(candidate: Candidate, classes: int, size: int) -> Build:
    """Tries the network on noise first."""
    candidate.require_arguments(1, "the number of classes")
    torch.manual_seed(0)
    network = _built(candidate, classes, size)
    scores = _checked_scores(candidate, network, classes, size)
    # The cache sees the function's code. These stand for whatever else it reads, such as a file.
    state = {name: own.float().numpy() for name, own in network.state_dict().items()}
    return partial(_built, candidate, classes, size, fingerprint(state, repr(network), scores))


def from_timm(backbone: Backbone, classes: int) -> Build:
    """With a new last layer."""
    build = partial(_with_classifier, backbone, classes)
    with explained(backbone.name, None, f" It must take {backbone.size} px images."):
        network = build()
    _checked_scores(Candidate(backbone.name), network, classes, backbone.size)
    return build


def recorded_probabilities(
    settings: TrialSettings, data: ImageSet, fold: int, seed: int, test: np.ndarray
) -> np.ndarray | None:
    """SSDHR's for these rows, if `results/` has this very experiment on this very data."""
    planned = settings.as_chapter().plan()["SSDHR"].experiments
    (experiment,) = (own for own in planned if (own.split, own.fold) == (PATIENTS, fold))
    found = store.find(recorded.folder_of("brain"), settings.profile, experiment)
    is_whole = settings.training_images >= len(data) and experiment.seed == seed
    if not found or not is_whole or found.record["data"]["fingerprint"] != data.fingerprint:
        return None
    saved = pd.DataFrame(found.table("predictions"))
    if saved["file"].tolist() != data.files[test].tolist():
        return None
    return probabilities(with_numbers(saved, dataset.folder_names(data)))


def _built(candidate: Candidate, classes: int, size: int, identity: str = "") -> Contender:
    made = candidate(classes)
    if not isinstance(made, nn.Module):
        kind = type(made).__name__
        raise InputError(f"{candidate.name} returned a {kind}. It must return a torch.nn.Module.")
    with explained(candidate.name, candidate.file, _input_in_words(size)), torch.no_grad():
        # A layer that is made outside the function would carry one fold's training to the next.
        network = Contender(copy.deepcopy(made), torch.contiguous_format)  # as `.view` expects
        network.eval()(torch.zeros(2, 1, size, size))  # lazy layers get their weights now
    return network.train()


def _input_in_words(size: int) -> str:
    return f" It is given grey images as (images, 1, {size}, {size})."


def _with_classifier(backbone: Backbone, classes: int) -> Contender:
    network = backbone.network()
    network.reset_classifier(classes)
    return Contender(network, torch.channels_last)


def _checked_scores(
    candidate: Candidate, network: Classifier, classes: int, size: int
) -> np.ndarray:
    shape = 2, 1, size, size
    with explained(candidate.name, candidate.file, _input_in_words(size)):
        scores = network(torch.randn(shape))
    found = tuple(scores.shape) if isinstance(scores, Tensor) else f"a {type(scores).__name__}"
    if found != (2, classes):
        raise InputError(
            f"For images of shape {shape}, {candidate.name} gives {found}. It must give a score "
            f"for each class, as a tensor of shape {(2, classes)}."
        )
    if not scores.requires_grad:
        raise InputError(f"{candidate.name} has no weights that can be trained.")
    if (scores > 0).all() and torch.allclose(scores.sum(1), torch.ones(2)):
        raise InputError(f"{candidate.name} ends in a softmax. Leave that out: the loss has one.")
    return scores.detach().numpy()
