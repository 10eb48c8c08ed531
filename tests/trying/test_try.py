"""`secondlook try`, as users call it."""

import numpy as np
import pytest

import secondlook
from secondlook._support.fingerprint import fingerprint
from secondlook.cli import main
from secondlook.errors import InputError
from secondlook.evaluation.splits import shuffled_group_folds
from secondlook.runs import folder
from secondlook.runs.reference import open_reference
from secondlook.studies.batik.trial import as_augmentation
from secondlook.studies.brain import dataset, trial
from secondlook.studies.brain.patients import describe_files
from secondlook.studies.brain.trial_settings import TrialSettings
from secondlook.trying.candidates import find
from secondlook.trying.run import TryRun

MINE = """
import numpy as np
from pathlib import Path
from torch import nn

def same(image): return image
def black(image):
    image[:] = 0
    return image
def noisy(image, rng): return rng.integers(256, size=image.shape, dtype=np.uint8)
def floats(image): return image / 255
def flat(image): return image.ravel()
def halved(image): return image[::2]
def forgetful(image): pass
def greedy(image, a, b): return image
def broken(image): return image.colour
def strong(image, strength=3): return image // strength
def linear(classes): return nn.Sequential(nn.Flatten(), nn.Linear(32 * 32, classes))
def coloured(classes): return nn.Sequential(nn.Conv2d(3, classes, 32), nn.Flatten())
def ten(classes): return linear(10)
def misfit(classes): return nn.Linear(7, classes)
def frozen(classes): return linear(classes).requires_grad_(False)
def soft(classes): return linear(classes).append(nn.Softmax(1))
TRUNK = nn.Conv2d(1, 4, 3)
class Tutorial(nn.Module):
    def __init__(self, classes):
        super().__init__()
        self.trunk, self.last = TRUNK, nn.LazyLinear(classes)
    def forward(self, x): return self.last(self.trunk(x).view(len(x), -1))
def from_file(classes):
    network = linear(classes)
    nn.init.constant_(network[1].bias, float(Path("bias.txt").read_text()))
    return network
"""


@pytest.fixture(autouse=True)
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(MINE)
    return tmp_path / "mine.py"


def one(name):
    return find([f"mine.py:{name}"])[0]


def test_retina_identity_shows_no_difference_and_destruction_loses(
    mine, esrgan_folder, save_pictures, capsys
):
    save_pictures(mine.with_name("set"), ["coarse", "fine"], 40)
    options = ["-p", "data_dir", "set", "-p", "esrgan_dir", str(esrgan_folder), "-p", "seeds", "2"]
    options += ["-p", "epochs", "20", "-p", "size", "64"]
    main(["try", "retina", "mine.py:same", "mine.py:black", "--profile", "smoke", *options])
    run = secondlook.load_run("runs/try-retina")
    table = run["answer"].set_index(["candidate", "rival"])
    same, black = (table.loc[name, "unchanged photographs"] for name in ("same", "black"))
    assert (same["difference"], same["answer"], black["answer"]) == (0, "undecided", "worse")
    printed = capsys.readouterr().out
    for words in (
        "black has an accuracy of",
        "CLAHE and Real-ESRGAN",
        "used stand-ins",
        "alter its image at all",
    ):
        assert words in printed
    assert (run.path / run.record["candidates"][0]["source"]).read_bytes() == mine.read_bytes()
    assert (run.path / "figures/answer.png").stat().st_size

    saved = run["predictions"]
    assert saved.groupby("group")["fold"].nunique().max() == 1
    own = saved[saved["experiment"].isin(["same", "same, seed 1"])]
    assert same["accuracy"] == pytest.approx(100 * (own["label"] == own["predicted"]).mean(), 1e-4)
    scores = secondlook.score(run.path / "predictions.csv", experiment=["same", "black"]).table
    assert scores.query("measure == 'accuracy'")["low"].iloc[-1] > 0


def test_batik_an_edit_is_not_answered_from_the_cache(mine):
    def against_the_control():
        run = secondlook.try_out("batik", "mine.py:same", profile="smoke", copies=3, trees=3)
        return run["answer"].set_index("rival").loc["unchanged copies"]

    assert against_the_control()["difference"] == 0
    mine.write_text("def same(image): return image * 0")
    assert against_the_control()["difference"] < 0


def test_brain_takes_a_function_and_a_timm_name():
    run = secondlook.try_out("brain", "mine.py:Tutorial", "test_resnet", profile="smoke")
    assert run["answer"]["candidate"].tolist() == ["Tutorial", "test_resnet"]
    tested = run["predictions"].groupby("experiment")["file"].agg(tuple)
    assert (len(tested), tested.nunique()) == (3, 1)
    assert "random weights" in run.record["conditions"]["weights of test_resnet"]


def test_no_layer_is_shared_between_folds_and_colour_is_given_where_wanted():
    build = trial.from_function(one("Tutorial"), 4, 32)
    assert build().network.trunk.weight.data_ptr() != build().network.trunk.weight.data_ptr()
    assert trial.from_function(one("coloured"), 4, 32)().channels == 3


def test_a_trial_never_replaces_a_chapters_run(tmp_path, snapshot):
    folder.write(out := tmp_path / "run", {"study": "stego"}, {"claims.csv": b"mine"})
    before = snapshot(out)
    with pytest.raises(InputError, match="a run of another kind"):
        TryRun(TrialSettings.resolve({"out_dir": out}), [])
    assert snapshot(out) == before


def test_a_network_is_trained_again_if_a_file_that_it_reads_changes(mine):
    def cache_key(bias):
        mine.with_name("bias.txt").write_text(bias)
        return fingerprint(trial.from_function(one("from_file"), 4, 32))

    assert cache_key("1") == cache_key("1") != cache_key("2")


def test_under_full_ssdhrs_side_is_the_recorded_one(real_data):
    data = dataset.load(real_data / "brain", 224)
    patients = describe_files(data)["patients"].to_numpy()
    _, test = shuffled_group_folds(data.labels, patients, 5, 0)[1]
    full, changed = (TrialSettings.resolve({"profile": "full", "epochs": n}) for n in (40, 39))
    chances = trial.recorded_probabilities(full, data, 2, 1, test)
    recorded = open_reference("brain")["predictions"].query("experiment == 'sound' and fold == 2")
    assert chances == pytest.approx(recorded.filter(like="probability_").to_numpy())
    assert trial.recorded_probabilities(changed, data, 2, 1, test) is None
    assert trial.recorded_probabilities(full, data, 2, 6, test) is None
    assert trial.recorded_probabilities(full, data, 2, 1, test[1:]) is None


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("floats", "type float64, and they must be uint8"),
        ("flat", r"into \(262144,\)"),
        ("halved", "must keep the shape"),
        ("forgetful", "returned nothing"),
        ("greedy", r"takes \(image, a, b\), but it must take \(image\) or"),
        ("broken", "at line 16 of mine.py with AttributeError"),
        ("absent", "no function 'absent'. It has: .*same"),
    ],
)
def test_a_wrong_augmentation_is_explained(name, message):
    with pytest.raises(InputError, match=message):
        as_augmentation(one(name))


def test_only_a_function_that_asks_for_a_generator_gets_one():
    image, rng = np.full((64, 64), 9, np.uint8), np.random.default_rng(0)
    assert (as_augmentation(one("strong"))(image, rng) == 3).all()
    assert as_augmentation(one("noisy"))(image, rng).std() > 50
    assert not as_augmentation(one("black"))(image, rng).any()
    assert (image == 9).all()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ten", r"gives \(2, 10\).*shape \(2, 4\)"),
        ("misfit", r"failed with RuntimeError.*images as \(images, 1, 32, 32\)"),
        ("soft", "ends in a softmax"),
        ("frozen", "no weights that can be trained"),
        ("same", "must return a torch.nn.Module"),
        ("noisy", "must take the number of classes"),
    ],
)
def test_a_wrong_network_is_explained(name, message):
    with pytest.raises(InputError, match=message):
        trial.try_once(one(name), 32)


def test_candidates_of_one_name_are_told_apart_by_their_files(mine):
    mine.with_name("yours.py").write_text("from mine import same")
    found = find(["mine.py:same", "yours.py:same", "mine.py:black", "mine.py:black"])
    assert [own.name for own in found] == ["mine.py:same", "yours.py:same", "black"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("stego mine.py:same", "Use one of batik, retina, brain"),
        ("retina mine.py", "as in mine.py:mine"),
        ("retina mine.py:same --profile reference", "no profile 'reference'"),
        ("retina mine.py:floats", "must be uint8"),
    ],
)
def test_a_wrong_command_saves_nothing(words, message, tmp_path):
    with pytest.raises(SystemExit, match=message):
        main(["try", *words.split()])
    assert not (tmp_path / "runs").exists()
