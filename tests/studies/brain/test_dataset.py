"""Reading the brain images."""

import numpy as np
import pytest
from PIL import Image

from secondlook.errors import InputError
from secondlook.evaluation.groups import group_images, require_training_groups
from secondlook.evaluation.thumbnails import similar_thumbnails
from secondlook.studies.brain import dataset
from secondlook.studies.brain.standin import stand_in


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
    data = dataset.load(scans, 32)
    assert (data.classes, data.origin) == (dataset.FOLDERS, "own")
    assert (data.sizes[:, 1] == 32 + data.labels).all()
    assert ["/Testing/" in file for file in data.files] == data.in_test_folder.tolist()


def test_a_small_class_is_named(scans):
    for path in sorted(scans.glob("top/Training/no_tumor/*"))[2:]:
        path.unlink()
    data = dataset.load(scans, 32)
    with pytest.raises(InputError, match=r"training images.*no_tumor has 2"):
        require_training_groups(data, group_images(data, similar_thumbnails))
    for path in sorted(scans.glob("top/Testing/no_tumor/*")):
        path.unlink()
    with pytest.raises(InputError, match="no_tumor has 2"):
        dataset.load(scans, 32)


def test_a_subset_never_parts_twins():
    data = stand_in(400, 32)
    groups = similar_thumbnails(data.images)
    rows = dataset.subset(data, groups, 100)
    assert 100 <= len(rows) < 130
    assert not set(groups[rows]) & set(np.delete(groups, rows))
    assert len(set(groups[rows])) < len(rows)


def test_the_real_set_and_its_twins(real_data):
    data = dataset.load(real_data / "brain")
    tested, groups = data.in_test_folder, similar_thumbnails(data.images)
    assert (data.origin, len(data), tested.sum()) == ("official", 3264, 394)
    unseen = tested & ~np.isin(groups, groups[~tested])
    assert np.bincount(data.labels[unseen]).tolist() == [80, 6, 0, 49]
