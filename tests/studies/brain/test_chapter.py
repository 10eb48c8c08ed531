"""The brain chapter, executed as users execute it, and its reference run."""

import pandas as pd
import pytest

from secondlook.cli import main
from secondlook.evaluation.thumbnails import similar_thumbnails
from secondlook.runs.reference import open_reference
from secondlook.studies.brain import dataset


def test_offline_no_random_network_poses_as_a_baseline(built):
    run = built / "runs" / "brain"
    assert set(pd.read_csv(run / "claims.csv")["verdict"]) == {"not tested"}
    table = pd.read_csv(run / "tables" / "table-1.csv")
    assert set(table.dropna(subset="value")["model"]) == {"SSDHR", "LeNet-5"}
    assert table.set_index("model")["note"]["ResNet101-LSTM-GRU"] == "not run: no weights"
    assert pd.read_csv(run / "tables/best.csv")["conditions"].str.contains("SUBSTITUTE").all()
    assert "not a medical device" in (built / "html" / "brain.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [("-p baselines vgg91", "is 'vgg19'"), ("-p groups 3", "groups must divide")],
)
def test_a_bad_setting_is_explained(tmp_path, options, message):
    with pytest.raises(SystemExit, match=message):
        main(["run", "brain", "--out", str(tmp_path / "run"), *options.split()])


def test_the_references_best_score_follows_from_its_predictions(real_data):
    reference, data = open_reference("brain"), dataset.load(real_data / "brain")
    best = reference.table("predictions").query("experiment == 'best'").set_index("file")
    assert len(best) == len(data)
    best = best.loc[data.files]
    assert best.groupby(similar_thumbnails(data.images))["fold"].nunique().max() == 1
    right = best["predicted"] == [file.split("/")[1] for file in data.files]
    assert reference.table("best")["accuracy"][0] == pytest.approx(100 * right.mean(), 1e-5)
