"""The words that are named as reasons are words that a person would name."""

import pytest

from chisim_cli import TextClassifier
from tests.helpers import subjects


def reasons(texts, labels, new):
    [found] = TextClassifier().fit(texts, labels).explain([new])
    return [word for word, _ in found]


def test_no_grammar_word_or_address_is_a_reason():
    texts, labels = subjects(words={"a": "the the comet orbit not", "b": "dough oven", "": "today"})
    ending = " ann@stars.example.org https://sky.example.org/moon"
    texts = [text + ending * (own == ["a"]) for text, own in zip(texts, labels, strict=True)]
    assert set(reasons(texts, labels, f"the comet is not the{ending}")) == {"comet", "not"}


@pytest.mark.parametrize(
    ("first", "second", "common"),
    [
        ("足球 比赛 球员 教练", "股票 银行 市场 利率", "的 我们 了"),
        ("ฟุตบอล นักกีฬา สนาม ประตู", "ธนาคาร ตลาด หุ้น ดอกเบี้ย", "และ ของ ที่"),
        ("ビール ワイン 料理 食事", "電車 バス 道路 空港", "の を は"),
    ],
)
def test_a_script_without_spaces_gets_whole_words(first, second, common):
    texts, labels = subjects(words={"a": first, "b": second, "": common})
    texts = [text.replace(" ", "") for text in texts]
    new = common.split()[0].join(first.split())
    found = reasons(texts, labels, new)
    assert len(found) > 1 and all(len(word) > 1 and word in new for word in found)
    assert len(set(found) & set(first.split())) > 1


@pytest.mark.parametrize(
    ("small", "capitals"), [("straße", "STRASSE"), ("kırık", "KIRIK"), ("iyi", "İYİ")]
)
def test_capitals_are_the_same_word_and_the_reason_keeps_its_spelling(small, capitals):
    texts, labels = subjects(words={"a": f"{small} comet orbit", "b": "dough oven", "": "today"})
    model = TextClassifier().fit(texts, labels)
    assert (model.decision_function([small]) == model.decision_function([capitals])).all()
    assert model.explain([small])[0][0][0] == small
