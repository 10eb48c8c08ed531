import numpy as np
import pytest
from scipy.signal import correlate2d

from secondlook.errors import InputError, UnavailableError
from secondlook.studies.batik import bsif, dataset, filters, readings


def direct_codes(grey, bank):
    """The definition, in float64."""
    bits = [correlate2d(grey / 255, w, "same", "wrap") > 1e-12 for w in bank]
    return sum(bit * 2**place for place, bit in enumerate(reversed(bits)))


def random_bank(size, bits):
    bank = np.random.default_rng(size).normal(size=(bits, size, size))
    return bank - bank.mean(axis=(1, 2), keepdims=True)


def test_code_worked_by_hand():
    grey = np.array([[0, 0, 0], [10, 20, 30], [0, 5, 0]], np.uint8)
    right_minus_left = [[0, 0, 0], [-1, 0, 1], [0, 0, 0]]
    above_minus_below = [[0, 1, 0], [0, 0, 0], [0, -1, 0]]
    codes = bsif.codes(grey, np.array([right_minus_left, above_minus_below], float))
    assert codes.tolist() == [[0, 0, 0], [0, 2, 0], [3, 1, 1]]


@pytest.mark.parametrize(("size", "bits"), [(5, 8), (7, 5), (9, 12), (15, 10)])
@pytest.mark.parametrize("shape", [(64, 64), (37, 50)])
def test_agrees_with_the_definition(size, bits, shape):
    grey = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    bank = random_bank(size, bits)
    expected = direct_codes(grey, bank)
    assert np.mean(bsif.codes(grey, bank) != expected) < 1e-3
    shares = np.bincount(expected.ravel(), minlength=2**bits) / grey.size
    assert np.abs(bsif.histogram(grey, bank) - shares).sum() < 2e-3


@pytest.mark.parametrize("size", [5, 15])
@pytest.mark.parametrize("shade", [0, 131, 255])
def test_a_flat_region_has_code_zero(size, shade):
    grey = np.random.default_rng(0).integers(256, size=(512, 512), dtype=np.uint8)
    grey[100:200, 100:200] = shade
    assert not bsif.codes(grey, random_bank(size, 10))[110:190, 110:190].any()


@pytest.mark.parametrize("shape", [(15, 10), (5, 8)])
def test_agrees_on_real_cloth_with_the_official_filters(real_data, shape):
    bank = filters.read(real_data / "bsif", *shape)
    grey = dataset.load(real_data / "batik", 60, allow_stand_in=False).grey[148]
    grey[50:100, 50:100] = 0
    assert np.mean(bsif.codes(grey, bank) != direct_codes(grey, bank)) < 2e-3


def test_the_substitute_is_labelled_and_sums_to_zero():
    banks, official = filters.load([(5, 8)], allow_substitute=True)
    assert not official
    bank = banks["5x5/8"]
    assert np.linalg.matrix_rank(bank.reshape(8, 25)) == 8
    assert np.abs(bank.sum(axis=(1, 2))).max() < 1e-9
    with pytest.raises(UnavailableError, match="SECONDLOOK_DATA"):
        filters.load([(5, 8)], allow_substitute=False)


@pytest.mark.parametrize("content", [None, b"", b"not a matrix" * 20])
def test_a_missing_or_broken_bank_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / filters.file_name(5, 8)).write_bytes(content)
    with pytest.raises(InputError, match="5x5_8bit"):
        filters.read(tmp_path, 5, 8)


def test_pooled_responses_are_numpys_histogram():
    grey = np.random.default_rng(0).integers(256, size=(64, 64), dtype=np.uint8)
    bank = random_bank(9, 5)
    values = [correlate2d(grey / 255, w / np.linalg.norm(w), "same", "wrap") for w in bank]
    expected = np.histogram(values, 256)[0] / np.size(values)
    assert np.abs(readings.pooled_responses(grey, bank) - expected).sum() < 0.01
