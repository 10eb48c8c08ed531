from pathlib import Path

import papermill
import pytest

from secondlook._support.files import NOTEBOOKS
from secondlook.cli import main
from secondlook.errors import InputError
from secondlook.studies import STUDIES
from secondlook.studies.batik.settings import Settings


def test_papermills_strings_are_converted():
    settings = Settings.resolve(
        {
            "every_reading": "false",
            "gan_learning_rate": "1e-3",
            "filter_sizes": "[3,7]",
            "filter_bits": "5, 6",
            "strengths": 1,
            "backbones": "[]",
            "out_dir": "./2027",
            "data_dir": "None",
        }
    )
    assert (settings.every_reading, settings.gan_learning_rate) == (False, 0.001)
    assert settings.filter_shapes == [(3, 5), (7, 6)]
    assert (settings.strengths, settings.backbones) == ([1], [])
    assert (settings.out_dir, settings.data_dir) == (Path("2027"), None)


def test_a_given_value_overrides_the_profile():
    settings = Settings.resolve({"profile": "paper", "trees": 7, "epochs": None})
    assert (settings.trees, settings.epochs, settings.gan_size) == (7, 200, 512)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"epoch": 3}, "Did you mean 'epochs'"),
        ({"Seed": 3}, "Did you mean 'seed'"),
        ({"profile": "ful"}, "Did you mean 'full'"),
        ({"seed": "three"}, "'three' for seed"),
        ({"seed": -1}, "for seed"),
        ({"trees": True}, "for trees"),
        ({"trees": 2.5}, "for trees"),
        ({"gan_learning_rate": "nan"}, "finite"),
        ({"gan_size": 100}, "one of 16, 32"),
        ({"filter_sizes": "[15"}, "equally long"),
        ({"filter_sizes": 4, "filter_bits": 8}, "no 4x4 filter bank"),
        ({"backbones": "resnet18"}, r"resnet18\.a1_in1k"),
        ({"device": "gpu"}, "'cuda'"),
        ({"data_dir": "."}, "inside data_dir"),
        ({"data_dir": ""}, "empty"),
        ({"out_dir": 2027_01_04}, r"as a number. Write \./ before it"),
        ({"data_dir": NOTEBOOKS.parent / "notebook"}, "no such folder; the nearest is .*notebooks"),
    ],
)
def test_a_bad_parameter_is_explained(given, message):
    with pytest.raises(InputError, match=message):
        Settings.resolve(given)


def test_a_corrected_typo_is_forgotten_in_a_live_notebook():
    cells = ["# Parameters.\nepoch = 3", "other = 1"]
    with pytest.raises(InputError, match="epoch"):
        Settings.from_notebook({"In": cells, "epoch": 3})
    cells.append("# Parameters.\nepochs = 3")
    assert Settings.from_notebook({"In": cells, "epoch": 3, "epochs": 3, "other": 1}).epochs == 3


@pytest.mark.parametrize("study", STUDIES)
def test_help_explains_every_parameter(study):
    found = papermill.inspect_notebook(NOTEBOOKS / f"{study}.ipynb")
    assert set(found) == set(STUDIES[study].settings.model_fields)
    assert all(len(parameter["help"]) > 15 for parameter in found.values())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run batic", "Did you mean 'batik'"),
        ("run retina -p esrgan_dir nowhere", "no such folder"),
        ("run retina -p trained_share 92", "less than or equal to 1"),
        ("run batik -p epoch 3", "Did you mean 'epochs'"),
        ("run batik --profile full -p profile quick", "given twice"),
        ("book --profile quik", "Did you mean 'quick'"),
    ],
)
def test_the_command_stops_before_any_work(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=message):
        main(arguments.split())
    assert not list(tmp_path.iterdir())
