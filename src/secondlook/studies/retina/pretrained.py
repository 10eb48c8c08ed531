"""The chapter's pretrained networks, and what a small run does when one cannot be had."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from secondlook.errors import NotRunError, UnavailableError
from secondlook.report.page import duration
from secondlook.studies.retina import weights
from secondlook.studies.retina.esrgan import Upscaler
from secondlook.studies.retina.plan import ROLES
from secondlook.studies.retina.settings import Settings
from secondlook.training.backbones import Backbone, Normalisation, with_weights_tag
from secondlook.training.finetuning import seconds_per_image
from secondlook.training.hardware import Hardware

TINY = "test_efficientnet"
TRAINED_SHARE = 0.72  # nine tenths of four folds in five


@dataclass
class Pretrained:
    """Each is asked for once, and not for each fold: a host that is down is slow to say so."""

    settings: Settings
    hardware: Hardware

    def __post_init__(self) -> None:
        self._backbones: dict[object, Backbone] = {}
        self._upscalers: dict[str, Upscaler | UnavailableError] = {}

    def check_names(self) -> None:
        """So that a misspelt one stops the run at its start."""
        for role in ROLES:
            with_weights_tag(getattr(self.settings, role))

    def estimate(self, labels: np.ndarray) -> str:
        """How long fine-tuning may take, from a short trial of each network."""
        settings, seconds = self.settings, 0.0
        images = TRAINED_SHARE * (labels.max() + 1) * np.bincount(labels).max()
        runs = len(settings.plan()["fine-tuned"].experiments) / len(ROLES)
        for role, share in zip(ROLES, (settings.trained_share, settings.rival_share), strict=True):
            network = self.backbone(getattr(settings, role), settings.size)
            each = seconds_per_image(network, network.first_trained(share), settings.batch_size)
            seconds += runs * settings.tuning_epochs * images * each
        return f"Estimate: fine-tuning takes up to {duration(seconds)} on {self.hardware}."

    def backbone(
        self,
        name: str,
        size: int,
        normalisation: Normalisation = "as pretrained",
        layers: tuple[int, ...] = (),
    ) -> Backbone:
        """A tiny network with random weights, if the profile may go on without these."""
        if (key := (name, size, normalisation, layers)) not in self._backbones:
            try:
                self._backbones[key] = Backbone.pretrained(
                    with_weights_tag(name), size, self.hardware, normalisation, layers
                )
            except UnavailableError:
                if not self.settings.allows_substitutes:
                    raise
                self._backbones[key] = Backbone(TINY, size, self.hardware, normalisation)
        return self._backbones[key]

    def upscaler(self, model: str) -> Upscaler:
        """Nothing stands in for Real-ESRGAN: without it, a small run leaves its scenario out."""
        if model not in self._upscalers:
            try:
                self._upscalers[model] = weights.load(
                    model, self.settings.esrgan_dir, self.hardware
                )
            except UnavailableError as error:
                self._upscalers[model] = error
        if isinstance(found := self._upscalers[model], Upscaler):
            return found
        raise NotRunError("Real-ESRGAN has no weights.") if self._may_skip else found

    def upscalers(self) -> dict[str, Upscaler]:
        """Those that can be had. A small run leaves out the one that it has not chosen."""
        found, is_small = {}, self.settings.allows_substitutes
        for model in [self.settings.esrgan_model] if is_small else weights.MODELS:
            with suppress(NotRunError):
                found[model] = self.upscaler(model)
        return found

    @property
    def _may_skip(self) -> bool:
        """The reference needs it only for pictures."""
        return self.settings.allows_substitutes or self.settings.profile == "reference"
