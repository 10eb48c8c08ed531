"""The check of the paper's tables."""

from secondlook.studies.brain import published


def test_the_check_finds_the_papers_impossible_rows_and_spares_sound_ones():
    found = set(published.check()[["table", "metric", "model"]].itertuples(index=False, name=None))
    assert (3, "recall", "LeNet-5") in found
    assert (3, "recall", "SSDHR") in found
    table = published.table(1)
    above_both = table.index[table["f1"] > table[["precision", "recall"]].max(axis=1) + 1]
    assert len(above_both)
    assert {(1, "f1", model) for model in above_both} <= found
    assert (1, "f1", "Inception-ResNet-v2") not in found
