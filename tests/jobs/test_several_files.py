"""`train` with several files."""

from pathlib import Path

import pytest

import chisim_cli
from chisim_cli.files.documents.dataset import FileDataset, read_files
from chisim_cli.files.readers.frames import source_of_files
from tests.helpers import EXAMPLE, as_csv, example_rows, write

SAMPLED = ("text", "label", "drawn", "chance")


def read(*paths, **options):
    return read_files(source_of_files(paths), FileDataset(), **options)


def test_files_with_other_columns_give_the_scores_of_one_file(chisim):
    rows = example_rows()
    first = write("a.csv", as_csv(rows[:50] + [(text, "") for text, _ in rows[50:70]]))
    second = write(
        "b.csv", as_csv([(y, x) for x, y in rows[40:]], ("LABEL", "Body"), delimiter=";")
    )
    result = chisim("train", first, second, "--out", "m.chisim")
    assert "30 row(s) are in two files, and count once" in result.stderr
    assert "on 120 documents" in result.stdout and "(file)" not in result.stderr
    alone = chisim_cli.train(EXAMPLE, "one.chisim")
    assert chisim_cli.train(["a.csv", Path("b.csv")], "two.chisim").equals(alone)
    assert "b.csv" in chisim("train", first, second, "--out", second, status=2).stderr
    with pytest.raises(chisim_cli.ChisimError, match=r"c\.csv: no such file"):
        chisim_cli.train(["a.csv", "c.csv"], "two.chisim")


def test_different_labels_for_one_text_both_stay():
    first = write("a.csv", as_csv([("one", "x"), ("two", "x"), ("two", "x")]))
    second = write("b.csv", as_csv([("one", "y"), ("two", "")]))
    found = [(x.text, *x.labels) for x in read(first, second).documents]
    assert found == [("one", "x"), ("two", "x"), ("two", "x"), ("one", "y")]


def test_each_files_sample_stands_for_its_own_rows():
    rows = [("a", "x", "random", 0.5), ("b", "", "", 0.5)]
    first = write("a.csv", as_csv(rows, SAMPLED))
    rows = [("c", "y", "random"), ("d", "", ""), ("e", "", ""), ("f", "", "")]
    second = write("b.csv", as_csv(rows, SAMPLED[:3]))
    found = read(first, second)
    assert [x.chance for x in found.documents if x.is_labelled] == [0.5, 0.25]
    assert found.sample.n_new == 0

    first.write_text(as_csv([("a", "x"), ("b", "")]))
    second.write_text(as_csv([row[:2] for row in rows]))
    found = read(first, second, random_sample=True)
    assert [x.chance for x in found.documents if x.is_labelled] == [0.5, 0.25]


def test_a_later_file_answers_a_draw_that_an_earlier_one_left_open():
    first = write("a.csv", as_csv([("a", "x", "random", 0.5), ("b", "", "random", 0.5)], SAMPLED))
    found = read(first, write("b.csv", as_csv([("b", "y")])))
    assert [(x.drawn, x.chance, *x.labels) for x in found.documents][1:] == [("random", 0.5, "y")]
    assert not found.sample.unanswered
