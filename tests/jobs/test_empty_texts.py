"""An empty text gets a flag, and no answer."""

import pytest

from tests.helpers import EXAMPLE, records, write

NEW = "id,text\na,the moon through a telescope\nb,\nc,   \nd,<p> </p>\n"
ANSWERS = ("label", "score", "confidence", "because", "top", "top_confidence")


def assert_only_flagged(output):
    answered, *empty = records(output)
    assert answered["label"] == "astronomy"
    assert [row["flag"] for row in empty] == ["no text"] * 3
    assert {row.get(column, "") for row in empty for column in ANSWERS} == {""}


def test_predict_gives_an_empty_text_only_its_flag(chisim):
    chisim("train", EXAMPLE, "--out", "m.chisim", "--folds", 0)
    assert_only_flagged(chisim("predict", "m.chisim", write("new.csv", NEW), "--top", 2).stdout)


@pytest.mark.parametrize("method", ["chisim-text", "tfidf_svm", "naive_bayes"])
def test_classify_gives_an_empty_text_only_its_flag(chisim, method):
    assert_only_flagged(
        chisim("classify", EXAMPLE, write("new.csv", NEW), "--method", method).stdout
    )
