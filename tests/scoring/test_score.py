"""`secondlook score`, against scikit-learn and on files as people save them."""

import io
import runpy

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import secondlook
from secondlook._support.files import PROJECT, RESULTS
from secondlook.cli import main

CLASSES = np.array(["cat", "dog", "owl"])


def predictions(skill=2.0, count=120):
    random = np.random.default_rng(0)
    labels = random.integers(3, size=count // 4).repeat(4)
    chances = np.exp(skill * np.eye(3)[labels] + random.normal(size=(count, 3)))
    chances = pd.DataFrame(chances / chances.sum(1, keepdims=True), columns=CLASSES).round(3)
    table = pd.DataFrame(
        {
            "file": [f"images/{row}.png" for row in range(count)],
            "label": CLASSES[labels],
            "predicted": chances.idxmax(axis=1),
            "patient": np.arange(count) // 4,
        }
    )
    return table.join(chances.add_prefix("probability_"))


@pytest.fixture
def score(tmp_path):
    def run(*tables, **options):
        paths = [tmp_path / name for name in ("a.csv", "b.csv")[: len(tables)]]
        for path, table in zip(paths, tables, strict=True):
            path.write_text(table if isinstance(table, str) else table.to_csv(index=False), "utf-8")
        return secondlook.score(*paths, **options)

    return run


def test_every_score_equals_scikit_learns(score):
    table = predictions()
    pair, chances = (table["label"], table["predicted"]), table.filter(like="probability")
    expected = [
        metrics.accuracy_score(*pair),
        metrics.balanced_accuracy_score(*pair),
        metrics.cohen_kappa_score(*pair),
        metrics.roc_auc_score(pd.get_dummies(table["label"]), chances),
        *metrics.recall_score(*pair, average=None),
    ]
    assert score(table).table["value"].tolist() == pytest.approx(100 * np.array(expected))


@pytest.mark.parametrize(
    "save",
    [
        lambda table: table.to_csv(sep=";", decimal=",", index=False),
        lambda table: "\ufeffPredictions\n\n" + table.to_csv(sep="\t").replace("\n", "\r\n\r\n"),
        lambda table: table.rename(columns=str.upper).assign(
            PREDICTED=table["predicted"].str.upper()
        ),
        lambda table: table.set_axis(
            ["Image Name", "y_true", "y_pred", "Subject ID", *("p_" + CLASSES)], axis=1
        ),
        lambda table: table.sample(frac=1, random_state=0).assign(epoch=3),
    ],
)
def test_a_file_as_people_save_it_scores_as_a_clean_one(score, save):
    clean, saved = (score(own).table for own in (predictions(), save(predictions())))
    pd.testing.assert_frame_equal(
        *(own.assign(measure=own["measure"].str.lower()) for own in (clean, saved))
    )


def test_images_of_one_patient_count_for_less(score):
    once = predictions().drop_duplicates("patient")
    copied = pd.concat([once] * 4).assign(file=range(120)).rename(columns={"patient": "eye"})
    widths = {group: score(copied, group=group).table.eval("high - low") for group in (None, "Eye")}
    assert (widths["Eye"] > 1.5 * widths[None]).all()


def test_two_files_are_paired_by_image_whatever_their_order_and_folders(score):
    good, poor = predictions(), predictions(skill=1)
    bare = poor.drop(columns=["label", "patient"]).assign(file=range(120))[::-1]
    table = score(good, bare).table
    pd.testing.assert_frame_equal(table, score(good, poor).table)
    first, second, gain = table[table["measure"] == "accuracy"].itertuples()
    assert gain.value == pytest.approx(first.value - second.value)
    assert 0 < gain.low < gain.value
    assert gain.high - gain.low < np.hypot(first.high - first.low, second.high - second.low)


@pytest.mark.parametrize("of", ["cat", "dog"])
def test_a_lone_probability_is_of_the_class_that_it_predicts(score, of):
    table = predictions().query("label != 'owl'")
    chance, other = table[f"probability_{of}"], {"cat": "dog", "dog": "cat"}[of]
    table = table[["file", "label"]].assign(
        predicted=np.where(chance > 0.4, of, other), prob=chance
    )
    auc = score(table).table.set_index("measure")["value"]["AUC"]
    assert auc == pytest.approx(100 * metrics.roc_auc_score(table["label"] == of, chance))


def test_a_confidence_is_not_taken_for_a_probability(score):
    table = predictions().query("label != 'owl' and predicted != 'owl'")
    scores = score(
        table[["label", "predicted"]].assign(score=table.filter(like="prob").max(axis=1))
    )
    assert "AUC" not in set(scores.table["measure"])
    assert "has no AUC" in str(scores)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (
            lambda table: table[2:],
            r"different images. Only \S+a.csv has images/0.png, images/1.png",
        ),
        (lambda table: pd.concat([table, table[:1]]), "more than one row for images/0.png"),
        (lambda table: table.assign(label="cat"), "different true labels"),
        (lambda table: table.drop(columns="file"), "a column that names the images"),
        (lambda table: table.assign(predicted=table["probability_cat"]), "Give both as classes"),
        (lambda table: table.assign(predicted=table["predicted"][1:]), "empty in row 1 "),
        (lambda table: table.assign(probability_cat="high"), "not a number in row 1"),
        (lambda table: table.assign(y_pred="cat"), "could be in any of predicted, y_pred"),
        (lambda table: table.to_csv(header=False), "needs a header"),
        (lambda table: table[:0], "no rows"),
    ],
)
def test_a_second_file_that_does_not_fit_is_refused(score, spoil, message):
    with pytest.raises(secondlook.InputError, match=message):
        score(predictions(), spoil(predictions()))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("label,pred/1,0/2,1/3,2", "numbered alike"),
        ("label,pred/1,0/2,1/3,1", "numbered alike"),
        ("label,pred/-1,0/1,1", "numbered alike"),
        ("label,pred/no_tumor,no tumor/glioma,glioma", "named or numbered alike"),
        ("label,pred/0,0/1,1/NA,1", "empty in row 3"),
        ("label,pred/a,a/b,b/nan,nan", "empty in row 3"),
        ("true_label,label,pred/0,1,1/1,0,0", "any of label, true_label"),
        ("label,pred,p_1,score_1/0,0,.1,.9/1,1,.9,.1", "any of p_1, score_1"),
        ("[" + 70_000 * "1," + "]", "needs a header"),
    ],
    ids=range(9),
)
def test_a_file_that_would_score_wrongly_is_refused(score, text, message):
    with pytest.raises(secondlook.InputError, match=message):
        score(text.replace("/", "\n"))


def test_names_in_another_encoding_are_not_taken_for_one_another(tmp_path):
    (path := tmp_path / "a.csv").write_text("label,pred\nщит,дым\nдым,щит", "cp1251")
    with pytest.raises(secondlook.InputError, match="not UTF-8"):
        secondlook.score(path)


def test_an_experiment_that_is_not_there_is_refused(score):
    with pytest.raises(secondlook.InputError, match="no column 'experiment'"):
        score(predictions(), experiment=["x", "y"])


def test_probabilities_that_are_numbered_by_their_place_give_no_auc(score):
    assert "has no AUC" in str(score("label,pred,prob_0,prob_1\n1,1,.9,.1\n2,2,.1,.9"))


def test_numbers_and_paths_pair_however_they_are_written(score):
    first = "file,y_test,pred\n0.png,10,1.0e+01\n1.png,2,2.0e+00"
    second = "file,pred,patient,group\nC:\\d\\1.png,2,NA,a\nC:\\d\\0.png,10,NA,a"
    scores = score(first, second)
    assert set(scores.table["value"]) == {100, 0}
    assert "2 groups, by patient" in str(scores)


def test_a_class_name_stays_text_in_every_format(score):
    table = predictions().replace("cat", "=a|b_<i>$\\x")
    scores = score(table)
    assert r"recall of \=a\|b\_\<i\>\$\\x |" in scores.format("markdown")
    assert r"=a\textbar{}b\_\textless{}i\textgreater{}\$\textbackslash{}x &" in scores.format(
        "latex"
    )
    read = pd.read_csv(io.StringIO(scores.format("csv")))
    pd.testing.assert_frame_equal(read, scores.table, rtol=1e-5)


def test_the_command_compares_two_of_a_chapters_experiments(capsys):
    recorded = RESULTS / "brain" / "predictions.csv"
    with pytest.raises(SystemExit, match="--experiment: as_published; sound; best"):
        main(["score", str(recorded)])
    main(
        ["score", str(recorded), "--experiment", "best", "--experiment", "sound", "--format", "csv"]
    )
    printed = capsys.readouterr()
    best = (
        pd.read_csv(io.StringIO(printed.out)).set_index(["measure", "of"]).loc["accuracy", "best"]
    )
    chapter = pd.read_csv(RESULTS / "brain" / "tables" / "best.csv").loc[0]
    assert best.tolist() == pytest.approx(chapter[["accuracy", "low", "high"]].tolist(), abs=0.01)
    assert "groups, by group" in printed.err


def test_the_intervals_cover_the_truth_when_a_patients_errors_come_together():
    benchmark = runpy.run_path(PROJECT / "benchmarks" / "intervals.py")
    covered = benchmark["coverage"](benchmark["DESIGNS"]["60 patients, 3 classes"], trials=120)
    assert 93 <= covered.to_numpy().mean() <= 97
