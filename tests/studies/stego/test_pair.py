"""The paper's networks, saved and opened."""

import numpy as np
import pytest

import secondlook
from secondlook.runs import folder
from secondlook.studies.stego import autoencoder, pair
from secondlook.studies.stego.mapper import train_mapper
from secondlook.studies.stego.standin import stand_in
from secondlook.training.hardware import Hardware


def test_saved_networks_send_as_the_trained_ones_do(tmp_path):
    secrets, covers = np.split(stand_in(4, 32).images, 2)
    config = autoencoder.config(8, 5, "adam")
    sender = train_mapper(config, [secrets], covers, 0, Hardware())
    receiver = train_mapper(config, [covers], secrets, 0, Hardware())
    record = {"settings": {"width": 8, "epochs": 5, "optimiser": "adam", "size": 32}}
    folder.write(tmp_path, record, {pair.FILE: pair.as_file(sender, receiver, secrets)})

    stego = secondlook.hide(secrets[1], model=tmp_path)
    assert np.array_equal(stego, sender(secrets)[1])
    assert np.array_equal(secondlook.reveal(stego, model=tmp_path), receiver(stego[None])[0])

    (tmp_path / pair.FILE).write_bytes(b"cut")
    with pytest.raises(secondlook.InputError, match="damaged"):
        secondlook.reveal(stego, model=tmp_path)


def test_without_networks_a_cover_is_needed():
    with pytest.raises(secondlook.InputError, match="Give a cover"):
        secondlook.hide(np.zeros((64, 64, 3), np.uint8))
