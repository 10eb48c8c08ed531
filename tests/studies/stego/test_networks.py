"""The autoencoder, the CycleGAN and our mapper."""

import numpy as np
import pytest
import torch
from torch import nn

from secondlook.errors import InputError
from secondlook.studies.stego import attacks, autoencoder, best, cyclegan
from secondlook.studies.stego.channels import transmit
from secondlook.studies.stego.mapper import train_mapper
from secondlook.studies.stego.quality import nearest, quality
from secondlook.studies.stego.standin import stand_in
from secondlook.training.hardware import Hardware


@pytest.fixture(scope="module")
def pictures():
    images = stand_in(200, 32).images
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
        coder, generator = autoencoder.Autoencoder(8192), cyclegan.Generator(64)
        image = torch.zeros(1, 3, 256, 256)
        assert coder(image).shape == generator(image).shape == image.shape
        assert cyclegan.Discriminator(64)(image).shape == (1, 1, 31, 31)
    assert widths(coder) == [32, 64, 64, 128, 128, 256, 8192, 256, 64, 128, 32, 64, 3]
    assert widths(generator) == [64, 128, 256, *12 * [256], 256, 128, 64, 3]


def test_the_cyclegans_losses_worked_by_hand():
    real = [torch.full((1, 1, 1, 1), 0.2), torch.full((1, 1, 1, 1), 0.6)]
    generators, discriminators = (
        [lambda x: x / 2, lambda x: x + 0.1],
        [lambda x: x, lambda x: 2 * x],
    )
    losses, fakes = cyclegan.generator_losses(generators, discriminators, real)
    assert [fake.item() for fake in fakes] == pytest.approx([0.3, 0.3])
    assert losses.tolist() == pytest.approx([0.49 + 1 + 1, 0.16 + 4 + 1])
    loss = cyclegan.discriminator_loss(discriminators[0], real[0], fakes[0])
    assert loss.item() == pytest.approx((0.64 + 0.09) / 2)


@pytest.mark.parametrize("optimiser", ["muon", "adam"])
def test_the_autoencoder_lowers_its_loss(pictures, optimiser):
    faces, paintings = (kind[:2] for kind in pictures)
    trained = train_mapper(autoencoder.config(8, 12, optimiser), [paintings], faces, 0, Hardware())
    assert quality(trained(paintings), faces)["psnr"].mean() > trained.history["psnr"][0] + 1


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
