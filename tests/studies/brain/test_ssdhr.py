"""Each equation of SSDHR, against values worked by hand or with plain loops."""

import math
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pytest
import torch
from scipy.special import expit, softmax
from torch.nn.functional import conv2d

from secondlook.studies.brain import training
from secondlook.studies.brain.attention import (
    AxisAttention,
    BranchAttention,
    CoordinateAttention,
    Fusion,
    SymmetricFusionAttention,
)
from secondlook.studies.brain.losses import AdaCos, CentreLoss, MixedCentreLoss
from secondlook.studies.brain.ssdhr import SSDHR, Design
from secondlook.studies.brain.standin import stand_in
from secondlook.training.classifier import Split
from secondlook.training.hardware import Hardware

SMALL = Design(32, 2)
X, Y = torch.tensor([[1.0, 0], [3, 0], [0, 2]]), torch.tensor([0, 0, 1])


@pytest.fixture(autouse=True)
def seeded_and_without_gradients(request):
    torch.manual_seed(0)
    with torch.set_grad_enabled("learns" in request.node.name):
        yield


def test_equations_1_and_2_average_each_row_and_each_column():
    attention = CoordinateAttention(1)
    attention.mix.weight.fill_(2), attention.mix.bias.fill_(-1)
    wh, ww = attention(torch.tensor([[[[0.0, 1, 2], [4, 5, 0]]]]))
    assert (wh.shape, ww.shape) == ((1, 1, 2, 1), (1, 1, 1, 3))
    assert wh.flatten() == pytest.approx(expit([1, 5]))  # means 1 and 3
    assert ww.flatten() == pytest.approx(expit([3, 5, 1]))  # means 2, 3 and 1


@pytest.mark.parametrize(("axis", "shape"), [(2, (2, 1, 4, 1)), (3, (2, 1, 1, 5))])
def test_equations_3_and_4_equal_the_papers_steps_in_its_order(axis, shape):
    x = torch.randn(2, 3, 4, 5)
    attention = AxisAttention(x.shape[axis], axis)
    first, second = ((f.weight[..., None, None], f.bias) for f in attention.children())
    swapped = conv2d(conv2d(x.transpose(1, axis), *first).relu(), *second)
    expected = swapped.mean((2, 3), keepdim=True).sigmoid().transpose(1, axis)
    assert expected.shape == shape
    torch.testing.assert_close(attention(x), expected)


def test_equations_5_and_6_blend_by_softmaxed_shares():
    attention = BranchAttention(1, 2)
    for weights in attention.parameters():
        weights.zero_()
    attention.shares.copy_(torch.tensor([1.0, 2, 5]).log())
    attention.temporal.second.bias.copy_(torch.tensor([3, 1 / 3]).log())  # Ta = 3/4, 1/4
    attention.frequency.second.bias.copy_(torch.tensor([4.0, 1]).log())  # Fa = 4/5, 1/2
    # With X = 8 and Wh Ww = 1/4, X' = 1/4 + 2 Ta + 5 Fa.
    weighted = attention(torch.full((1, 1, 2, 2), 8.0))
    assert weighted.flatten() == pytest.approx([5.75, 4.75, 4.25, 3.25])


def test_fusion_worked_by_hand():
    one = torch.tensor([[0.0, 2 * math.log(3)], [0, 0]]).view(1, 2, 1, 2)  # softmax 3/4, 1/4
    other = torch.tensor([[4.0, 0], [-4, 8]]).view(1, 2, 1, 2)  # softmax 1/2, 1/2
    assert Fusion()(one, other).flatten() == pytest.approx(expit([2, 2 + math.log(3)]))


def test_each_group_of_each_image_is_gated_on_its_own():
    attention, maps = SymmetricFusionAttention(6, 4, groups=3), list(torch.randn(2, 2, 6, 4, 4))
    outputs = attention([x.contiguous(memory_format=torch.channels_last) for x in maps])
    for image, group in product(range(2), range(3)):
        part = np.s_[image : image + 1, 2 * group : 2 * group + 2]
        a, b = (f(x[part])[0].numpy() for f, x in zip(attention.branches, maps, strict=True))
        asked = [np.tensordot(softmax(p.mean((1, 2))), q, 1) for p, q in ((a, b), (b, a))]
        for x, output in zip(maps, outputs, strict=True):
            assert np.allclose(output[part], x[part].numpy() * expit(sum(asked)), atol=1e-6)


def test_equation_7_and_the_step_of_the_centres():
    loss = CentreLoss(2, 2)
    assert loss(X, Y) == (1 + 9 + 4) / 2
    assert loss.centres.flatten() == pytest.approx([0.5 * 4 / 3, 0, 0, 0.5 * 2 / 2])
    for _ in range(2):  # testing moves nothing
        assert loss.eval()(X, Y) == pytest.approx(((1 / 3) ** 2 + (7 / 3) ** 2 + 1.5**2) / 2)


def test_equations_8_and_9():
    loss = MixedCentreLoss(2, 2, lambdas=(10, 100)).eval()
    loss.each.centres[:], loss.one_class.centres[:] = torch.tensor([[2.0, 0], [0, 2]]), 1
    assert loss(X, Y) == 10 * (1 + 1 + 0) / 2 + 100 * (1 + 5 + 2) / 2


@pytest.mark.parametrize(("normal", "centre"), [(1, [0, 0.5]), (None, [0.5, 0.25]), (2, [0, 0])])
def test_equation_8s_centre_is_that_of_the_normal_samples_but_pulls_on_all(normal, centre):
    loss = MixedCentreLoss(3, 2, lambdas=(0, 1), normal=normal)
    assert loss(X, Y) == (1 + 9 + 4) / 2
    assert loss.one_class.centres.flatten() == pytest.approx(centre)


@pytest.mark.parametrize(("angle", "used"), [(30, 30), (80, 45)])
def test_equations_12_to_14(angle, used):
    adacos, first = AdaCos(2, 4), math.sqrt(2) * math.log(3)
    adacos.centres.copy_(7 * torch.tensor([[1.0, 0], [0, 1], [-1, 0], [0, -1]]))
    angles = np.radians([0, angle, 90])
    cos, sin = np.cos(angles), np.sin(angles)
    x, cosines = 3 * torch.tensor(np.c_[cos, sin]), np.c_[cos, sin, -cos, -sin]
    assert adacos(x).numpy() == pytest.approx(first * cosines, abs=1e-6)
    scale = math.log(np.exp(first * cosines[:, 1:]).sum() / 3) / math.cos(math.radians(used))
    assert adacos(x, torch.zeros(3).long()).numpy() == pytest.approx(scale * cosines, abs=1e-5)
    assert adacos.eval()(x, torch.ones(3).long()).numpy() == pytest.approx(
        scale * cosines, abs=1e-5
    )


@pytest.mark.parametrize("total", [torch.mean, lambda squares: squares.sum() / len(squares)])
def test_equations_10_11_and_15_add_up(total):
    design = replace(SMALL, summed_errors=total is not torch.mean)
    model, images, labels = SSDHR(design, 4).eval(), torch.randn(3, 1, 32, 32), Y
    for decoder, level in zip(model.decoders, (1, -2), strict=True):
        decoder.draw[0].weight.zero_(), decoder.draw[0].bias.fill_(level)
    errors = total((images - 1) ** 2) + total((images + 2) ** 2)
    angular = -np.log(softmax(model(images).numpy(), 1)[range(3), labels]).mean()
    centre = (1e-3 + 1e-4) * (model.encode(images).features ** 2).sum() / 2
    assert model.loss(images, labels).item() == pytest.approx(
        float(errors + angular + centre), 1e-5
    )


def test_all_six_codes_reach_the_reconstruction_and_the_features():
    model = SSDHR(SMALL, 4).eval()
    features, codes = model.encode(torch.randn(1, 1, 32, 32))
    pooled = torch.cat([code.mean((2, 3)) for own in codes for code in own], 1)
    assert torch.equal(features[:, 64:], pooled)
    before = model.reconstruct(codes)
    for branch, level in product(range(2), range(3)):
        changed = [list(own) for own in codes]
        changed[branch][level] = 1 + codes[branch][level]
        same = list(map(torch.equal, model.reconstruct(changed), before, strict=True))
        assert same == [branch != 0, branch != 1]


@pytest.mark.parametrize(
    "change",
    [{}, {"attention": False}, {"reconstruction": False}, {"adacos": False}, {"kernels": (3,)}],
)
def test_every_weight_of_each_variant_learns(change):
    model = SSDHR(replace(SMALL, size=64, width=4, **change), 4)
    model.loss(torch.randn(8, 1, 64, 64), torch.arange(8) % 4).backward()
    assert all(weights.grad is not None for weights in model.parameters())
    assert (model.state_dict().keys() == SSDHR(SMALL, 4).state_dict().keys()) == (not change)


def test_ssdhr_learns_two_classes_and_its_saved_weights_give_its_answers():
    labels = np.arange(160) % 2
    grey = stand_in(160, 32).grey.copy()
    grey[labels == 1, 4:12] = 255
    split = Split(*np.split(np.arange(160), [120, 140]))
    images = training.standardised(grey, 32).numpy()
    trained = training.train(partial(SSDHR, SMALL, 2), images, labels, split, 8, 0, Hardware())
    assert (trained.test.argmax(1) == labels[split.test]).mean() > 0.9
    again = trained.model()(training.standardised(grey[split.test], 32)).softmax(1)
    assert again.detach().numpy() == pytest.approx(trained.test, abs=1e-5)


def test_augmentation_mirrors_half_and_moves_little():
    images = torch.zeros(200, 1, 32, 32)
    images[..., 14:18, 6:10] = 1
    moved = training.augment(images)[:, 0]
    columns = (moved.sum(1) @ torch.arange(32.0)) / moved.sum((1, 2))
    assert 70 < (columns > 16).sum() < 130
    assert ((columns - 15.5).abs() - 8).abs().max() < 3


def test_augmentation_moves_pixels_as_pytorchs_own_grid_does():
    images = torch.randn(5, 1, 16, 16)
    torch.manual_seed(1)
    moved = training.augment(images)
    torch.manual_seed(1)
    flip, turn, zoom, x, y = 2 * torch.rand(5, 5) - 1
    cos, sin = ((1 + 0.1 * zoom) * f(math.radians(10) * turn) for f in (torch.cos, torch.sin))
    maps = torch.stack([flip.sign() * cos, -sin, 0.1 * x, flip.sign() * sin, cos, 0.1 * y], 1)
    grid = torch.nn.functional.affine_grid(maps.view(-1, 2, 3), images.shape, align_corners=False)
    expected = torch.nn.functional.grid_sample(images, grid, "bilinear", "reflection", False)
    assert torch.allclose(moved, expected, atol=1e-4)


def test_a_rate_is_chosen_without_the_test_images_and_a_diverging_one_loses(monkeypatch):
    labels = np.arange(480) % 2
    images = np.random.default_rng(0).normal(size=(480, 1, 32, 32)).astype(np.float32)
    images[labels == 1, :, 8:24] += 3
    images[460:] = np.nan
    split = Split(*np.split(np.arange(480), [400, 460]))
    monkeypatch.setattr(training, "CONTEST_RATES", (1e30, 1e-9, 3e-3))
    build = partial(training.LeNet5, 2)
    with torch.enable_grad():
        assert training.choose_rate(build, images, labels, split, 30, 0, Hardware()) == 3e-3
