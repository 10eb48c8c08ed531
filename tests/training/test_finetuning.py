"""Fine-tuning, and Grad-CAM on its result."""

import numpy as np
import pytest

from secondlook._support.cache import bypassed
from secondlook.studies.retina.settings import Settings
from secondlook.training.backbones import Backbone
from secondlook.training.classifier import Split
from secondlook.training.finetuning import fine_tune, seconds_per_image
from secondlook.training.gradcam import grad_cam
from secondlook.training.hardware import Hardware
from secondlook.training.schedules import Schedule


@pytest.mark.parametrize("role", ["backbone", "rival"])
def test_the_paper_profiles_networks_train_every_layer_for_a_few_steps(role):
    settings = Settings.resolve({"profile": "paper"})
    backbone = Backbone(getattr(settings, role), settings.size, Hardware())
    start = backbone.first_trained(settings.trained_share)
    images = np.random.default_rng(0).integers(256, size=(4, 224, 224), dtype=np.uint8)
    rows, schedule = np.arange(4), Schedule(1, 2, settings.learning_rate)
    split = Split(rows, rows[:1], rows[:1])
    with bypassed():
        trained = fine_tune(backbone, start, images, rows % 2, split, schedule, 0)
    for name, before in backbone.blocks().named_parameters():
        if before.ndim == 4 and ".se." not in name:
            assert not np.array_equal(trained.weights[f"blocks.{name}"], before.detach()), name
    assert trained.test.sum() == pytest.approx(1)


def test_a_classifier_learns_where_the_square_is_and_grad_cam_points_at_it():
    random = np.random.default_rng(0)
    images, labels = random.integers(60, size=(96, 128, 128), dtype=np.uint8), np.arange(96) % 2
    corners = random.integers(96, size=(96, 2))
    for image, (y, x) in zip(images[1::2], corners[1::2], strict=True):
        image[y : y + 32, x : x + 32] = 255
    backbone = Backbone("test_efficientnet", 128, Hardware())
    split = Split(*np.split(np.arange(96), [64, 80]))
    trained = fine_tune(backbone, 0, images, labels, split, Schedule(8, 8, 3e-3), 0)
    assert (trained.test.argmax(1) == labels[split.test]).all()
    heat = grad_cam(trained.model(), images[81::2])
    on_square = [
        h[y : y + 32, x : x + 32].mean() for h, (y, x) in zip(heat, corners[81::2], strict=True)
    ]
    assert np.mean(on_square) > 1.5 * heat.mean()
    assert seconds_per_image(backbone, 0, 4) > 0
