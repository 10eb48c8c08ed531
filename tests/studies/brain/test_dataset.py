"""Reading the brain images, and the baselines that look at them."""

import numpy as np
import pytest
import torch
from PIL import Image

from secondlook.errors import InputError, UnavailableError
from secondlook.evaluation.thumbnails import twin_groups
from secondlook.studies.brain import baselines, dataset
from secondlook.studies.brain.architectures import PRETRAINED, WEIGHTS
from secondlook.studies.brain.ssdhr import Design
from secondlook.studies.brain.standin import stand_in
from secondlook.training.blocks import Network
from secondlook.training.hardware import Hardware


@pytest.fixture
def scans(tmp_path):
    data = stand_in(64, 32)
    for row, image in enumerate(data.images):
        side = "Testing" if data.in_test_folder[row] else "Training"
        path = tmp_path / "top" / side / dataset.FOLDERS[data.labels[row]] / f"{row:02}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).resize((40, 32 + data.labels[row])).save(path)
    return tmp_path


def test_labels_sides_and_sizes_come_from_the_files(scans):
    data = dataset.read(scans, 32)
    assert (data.classes, data.origin) == (dataset.FOLDERS, "own")
    assert (data.sizes[:, 1] == 32 + data.labels).all()
    assert ["/Testing/" in file for file in data.files] == data.in_test_folder.tolist()


def test_a_small_class_is_named(scans):
    for path in sorted(scans.glob("top/Training/no_tumor/*"))[2:]:
        path.unlink()
    with pytest.raises(InputError, match="no_tumor has 2"):
        dataset.read(scans, 32)


def test_a_subset_never_parts_twins():
    data = stand_in(400, 32)
    groups = twin_groups(data.grey)
    rows = dataset.subset(data, groups, 100)
    assert 100 <= len(rows) < 130
    assert not set(groups[rows]) & set(np.delete(groups, rows))
    assert len(set(groups[rows])) < len(rows)


def test_the_real_set_and_its_twins(real_data):
    data = dataset.read(real_data / "brain")
    tested, groups = data.in_test_folder, twin_groups(data.grey)
    assert (data.origin, len(data), tested.sum()) == ("official", 3264, 394)
    unseen = tested & ~np.isin(groups, groups[~tested])
    assert np.bincount(data.labels[unseen]).tolist() == [80, 6, 0, 49]


def test_parameters_agree_with_the_published_architectures():
    counts = baselines.sizes(Design(32, 2), 4).set_index("model")
    frozen = counts["parameters"] - counts["trained"]
    # torchvision's totals, less their ImageNet classifiers.
    assert frozen["ResNet101"] == 44_549_160 - 2_049_000
    assert frozen["VGG19"] == 143_667_240 - 123_642_856
    assert frozen["ConvNeXt-Base"] == 88_591_464 - 1_025_000 - 2048
    assert counts.loc["LeNet-5", "trained"] == 156 + 2416 + 48_120 + 10_164 + 340
    gru = 3 * (2 * 128 * 128 + 2 * 128)
    assert counts["trained"]["ResNet101-LSTM-GRU"] - counts["trained"]["ResNet101-LSTM"] == gru


@pytest.mark.parametrize("baseline", PRETRAINED.values(), ids=PRETRAINED)
def test_every_baseline_turns_images_into_four_scores(baseline):
    with torch.device("meta"):
        network, head = baselines.build(baseline, 4)
        maps = network.forward_features(torch.zeros(2, 3, 224, 224))
    head = baselines.Head(maps.shape[1], 4, baseline.recurrent).eval()
    rows = torch.randn(2, maps.shape[2], maps.shape[1], generator=torch.manual_seed(0))
    assert head(rows).shape == (2, 4)
    order_matters = not torch.allclose(head(rows), head(rows.flip(1)), atol=1e-5)
    assert order_matters == bool(baseline.recurrent)


def test_a_relative_is_used_only_when_the_weights_are_missing_and_keeps_its_name(monkeypatch):
    def pretrained(name, *_):
        if name not in (WEIGHTS["VGG19"], WEIGHTS["VGG16"], WEIGHTS["ResNet50"]):
            raise UnavailableError
        return name

    monkeypatch.setattr(Network, "pretrained", pretrained)
    found = baselines.find_weights(PRETRAINED.values(), 80, Hardware())
    assert found == {name: WEIGHTS[name] for name in ("ResNet50", "VGG19")}
