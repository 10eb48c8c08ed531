"""The autoencoder, the CycleGAN, our mapper and their optimiser."""

import numpy as np
import pytest
import torch
from torch import nn

from secondlook.errors import InputError
from secondlook.studies.stego import attacks, autoencoder, best, cyclegan
from secondlook.studies.stego.channels import transmit
from secondlook.studies.stego.mapper import memorise
from secondlook.studies.stego.quality import nearest, quality
from secondlook.studies.stego.standin import stand_in
from secondlook.training.hardware import Hardware
from secondlook.training.muon import Muon, orthogonalised


@pytest.fixture(scope="module")
def pictures():
    images = stand_in(32).images
    return images[:100], images[100:]


@pytest.fixture(scope="module")
def guarded(pictures):
    faces, paintings = (kind[:3] for kind in pictures)
    sender = best.train([faces], paintings, 32, 60, 0, Hardware())
    return sender, best.train([paintings, sender(faces)], faces, 32, 60, 0, Hardware())


def widths(network):
    kinds = nn.Conv2d, nn.ConvTranspose2d
    return [layer.out_channels for layer in network.modules() if isinstance(layer, kinds)]


def test_the_networks_have_the_papers_layers():
    with torch.device("meta"):
        coder, maker = autoencoder.Autoencoder(8192), cyclegan.Generator(64)
        image = torch.zeros(1, 3, 256, 256)
        assert coder(image).shape == maker(image).shape == image.shape
        assert cyclegan.Discriminator(64)(image).shape == (1, 1, 31, 31)
    assert widths(coder) == [32, 64, 64, 128, 128, 256, 8192, 256, 64, 128, 32, 64, 3]
    assert widths(maker) == [64, 128, 256, *12 * [256], 256, 128, 64, 3]


def test_the_cyclegans_losses_worked_by_hand():
    real = [torch.full((1, 1, 1, 1), 0.2), torch.full((1, 1, 1, 1), 0.6)]
    makers, judges = [lambda x: x / 2, lambda x: x + 0.1], [lambda x: x, lambda x: 2 * x]
    losses, fakes = cyclegan.generator_losses(makers, judges, real)
    assert [fake.item() for fake in fakes] == pytest.approx([0.3, 0.3])
    assert losses.tolist() == pytest.approx([0.49 + 1 + 1, 0.16 + 4 + 1])
    judging = cyclegan.discriminator_loss(judges[0], real[0], fakes[0])
    assert judging.item() == pytest.approx((0.64 + 0.09) / 2)


def test_muon_steps_as_pytorchs_does():
    start = torch.randn(8, 24, generator=torch.manual_seed(0))
    ours, theirs = nn.Parameter(start.clone()), nn.Parameter(start.clone())
    optimisers = {
        ours: Muon([ours], 0.1, torch.float32),
        theirs: torch.optim.Muon([theirs], 0.1, weight_decay=0, momentum=0.9),
    }
    for gradient in torch.randn(3, 8, 24):
        for weights, optimiser in optimisers.items():
            weights.grad = gradient.clone()
            optimiser.step()
    assert (ours - theirs).norm() < 0.05 * (theirs - start).norm()
    assert (torch.linalg.svdvals(orthogonalised(start.T)) - 1).abs().max() < 0.35


@pytest.mark.parametrize("optimiser", ["muon", "adam"])
def test_the_autoencoder_lowers_its_loss(pictures, optimiser):
    faces, paintings = (kind[:2] for kind in pictures)
    trained = memorise(autoencoder.recipe(8, 12, optimiser), [paintings], faces, 0, Hardware())
    assert quality(trained(paintings), faces)["psnr"].mean() > trained.history[0]["psnr"] + 1


def test_our_mapper_carries_its_secrets_through_a_jpeg(pictures, guarded):
    (sender, receiver), faces = guarded, pictures[0]
    arrived = receiver(transmit(sender(faces[:3]), "JPEG 95"))
    assert nearest(arrived, faces).tolist() == [0, 1, 2]
    assert quality(arrived, faces[:3])["psnr"].min() > 22


def test_it_refuses_an_image_that_is_not_its_own(pictures, guarded):
    _, receiver = guarded
    assert not receiver.accepts(np.concatenate([pictures[0], pictures[1][3:]])).any()
    with pytest.raises(InputError, match=r"own: image 2\."):
        receiver(pictures[1][[0, 7]])


def test_a_gallery_gives_its_secrets_away(pictures, guarded):
    faces, paintings = pictures
    loot = attacks.search(*(side.mapper for side in guarded), paintings[::-1][-20:].copy(), 3)
    assert sorted(nearest(loot, faces)) == [0, 1, 2]
