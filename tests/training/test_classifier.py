"""Networks cut into blocks, and classifiers trained on them."""

import numpy as np
import pytest
import timm
import torch
from huggingface_hub import constants
from safetensors.torch import save_file
from torch import nn

from secondlook.errors import InputError, UnavailableError
from secondlook.studies.retina.settings import Settings
from secondlook.training import classifier
from secondlook.training.blocks import Network, run_frozen, with_weights_tag
from secondlook.training.classifier import Split
from secondlook.training.fusing import fused
from secondlook.training.gradcam import grad_cam
from secondlook.training.hardware import Hardware
from secondlook.training.loop import Schedule

NOISE = np.random.default_rng(0).integers(256, size=(6, 96, 96), dtype=np.uint8)


@pytest.mark.parametrize(
    "name",
    ["efficientnet_b0", "inception_v3", "resnet18", "test_convnext", "test_vit", "mambaout_femto"],
)
def test_blocks_give_timms_features_whole_or_in_two_parts(name, tmp_path, monkeypatch):
    name = with_weights_tag(name)
    config = timm.get_pretrained_cfg(name)
    torch.manual_seed(1)
    model = timm.create_model(name, **({"img_size": 96} if config.fixed_input_size else {}))
    mean, spread = (torch.tensor(values)[:, None, None] for values in (config.mean, config.std))
    batch = (torch.from_numpy(NOISE)[:, None] / 255 - mean) / spread
    with torch.no_grad():
        for _ in range(15):  # so that the batch norms have statistics to fold
            model(batch[:3])
        maps = model.eval().forward_features(batch)
    repository = tmp_path / f"models--timm--{name}"
    (repository / "snapshots" / "abc").mkdir(parents=True)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("abc")
    save_file(model.state_dict(), repository / "snapshots/abc/model.safetensors")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    network = Network.pretrained(name, 96, Hardware())
    start = network.first_trained(0.5)
    if maps.ndim == 3:
        expected = maps[:, 1:].mean(1)
    else:
        expected = maps.mean((1, 2) if "mambaout" in name else (2, 3))
    in_two = run_frozen(network, run_frozen(network, NOISE, stop=start)[0], start)[0]
    for features in (run_frozen(network, NOISE)[0], in_two):
        assert np.linalg.norm(features - expected.numpy()) < 0.01 * expected.norm()


def test_a_batch_norm_that_does_not_follow_its_neighbour_is_not_folded():
    class NormFirst(nn.Module):
        def __init__(self):
            super().__init__()
            self.convolution, self.norm = nn.Conv2d(3, 3, 1), nn.BatchNorm2d(3)
            self.norm.running_mean += 1

        def forward(self, maps):
            return self.convolution(self.norm(maps))

    usual, unusual = nn.Sequential(nn.Conv2d(3, 3, 1), nn.BatchNorm2d(3)), NormFirst()
    probe = torch.rand(1, 3, 4, 4)
    assert isinstance(fused(usual.eval(), probe, "cpu", torch.float32)[1], nn.Identity)
    assert isinstance(fused(unusual.eval(), probe, "cpu", torch.float32).norm, nn.BatchNorm2d)


@pytest.mark.parametrize(
    "name", ["efficientnet_b0", "tf_efficientnet_b0", "mobilenetv3_small_050", "resnet18"]
)
@pytest.mark.parametrize("precision", [torch.float32, torch.bfloat16], ids=str)
def test_a_fused_network_gives_timms_maps_for_any_batch(name, precision):
    torch.manual_seed(0)
    model, images = timm.create_model(name, num_classes=0), torch.randn(5, 3, 64, 64)
    with torch.no_grad():
        for _ in range(5):  # so that the batch norms have statistics to fold
            model(images)
        expected = model.eval()(images)
        fast = fused(model, images[:1], "cpu", precision)
        ours = torch.cat([fast(batch.to(precision)) for batch in images.split(3)])
    assert not any(isinstance(layer, nn.BatchNorm2d) for layer in fast.modules())
    assert (ours - expected).norm() < (
        1e-4 if precision == torch.float32 else 0.05
    ) * expected.norm()


def test_the_trained_share_is_counted_from_the_top():
    network = Network("efficientnet_b0", 96, Hardware())
    model = timm.create_model("efficientnet_b0", num_classes=0)
    upper = nn.ModuleList([model.blocks[3:], model.conv_head, model.bn2])
    counts = [sum(weights.numel() for weights in part.parameters()) for part in (upper, model)]
    assert network.share_from(network.first_trained(0.98)) == pytest.approx(counts[0] / counts[1])
    assert network.first_trained(1) == 0


def test_bad_names_and_sizes_are_explained():
    with pytest.raises(InputError, match="Did you mean 'resnet18"):
        Network.pretrained("resnet_18.a1_in1k", 96, Hardware())
    with pytest.raises(UnavailableError, match="could not be downloaded"):
        Network.pretrained("resnet10t", 96, Hardware())
    with pytest.raises(InputError, match="cannot take 32 px"):
        Network("inception_v3", 32, Hardware()).blocks()


@pytest.mark.parametrize("role", ["backbone", "rival"])
def test_the_paper_profiles_networks_train_every_layer_for_a_few_steps(role):
    settings = Settings.resolve({"profile": "paper"})
    network = Network(getattr(settings, role), settings.size, Hardware())
    start = network.first_trained(settings.trained_share)
    images = np.random.default_rng(0).integers(256, size=(4, 224, 224), dtype=np.uint8)
    rows, schedule = np.arange(4), Schedule(1, 2, settings.learning_rate)
    split = Split(rows, rows[:1], rows[:1])
    trained = classifier.train.__wrapped__(network, start, images, rows % 2, split, schedule, 0)
    for name, before in network.blocks().named_parameters():
        if before.ndim == 4 and ".se." not in name:
            assert not np.array_equal(trained.weights[f"blocks.{name}"], before.detach()), name
    assert trained.test.sum() == pytest.approx(1)


def test_a_classifier_learns_where_the_square_is_and_grad_cam_points_at_it():
    random = np.random.default_rng(0)
    images, labels = random.integers(60, size=(96, 128, 128), dtype=np.uint8), np.arange(96) % 2
    corners = random.integers(96, size=(96, 2))
    for image, (y, x) in zip(images[1::2], corners[1::2], strict=True):
        image[y : y + 32, x : x + 32] = 255
    network = Network("test_efficientnet", 128, Hardware())
    split = Split(*np.split(np.arange(96), [64, 80]))
    trained = classifier.train(network, 0, images, labels, split, Schedule(8, 8, 3e-3), 0)
    assert (trained.test.argmax(1) == labels[split.test]).all()
    heat = grad_cam(trained, images[81::2])
    on_square = [
        h[y : y + 32, x : x + 32].mean() for h, (y, x) in zip(heat, corners[81::2], strict=True)
    ]
    assert np.mean(on_square) > 1.5 * heat.mean()
    assert classifier.seconds_per_image(network, 0, 4) > 0
