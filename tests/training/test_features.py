"""Features, against timm's own."""

import numpy as np
import pytest
import timm
import torch
from huggingface_hub import constants
from safetensors.torch import save_file

from secondlook.training.backbones import Backbone, with_weights_tag
from secondlook.training.features import extract, whole_maps
from secondlook.training.hardware import Hardware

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
    backbone = Backbone.pretrained(name, 96, Hardware(), "as pretrained")
    start = backbone.first_trained(0.5)
    if maps.ndim == 3:
        expected = maps[:, 1:].mean(1)
    else:
        expected = maps.mean((1, 2) if "mambaout" in name else (2, 3))
    lower = extract(backbone, NOISE, whole_maps, stop=start).values
    in_two = extract(backbone, lower, start=start).values
    for features in (extract(backbone, NOISE).values, in_two):
        assert np.linalg.norm(features - expected.numpy()) < 0.01 * expected.norm()
