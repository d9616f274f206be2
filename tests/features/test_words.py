import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from chisim_cli.features.counts import lead_weighted_counts, spelling_counts
from chisim_cli.features.encoders.choice import pinned
from chisim_cli.features.encoders.encoder import encode
from chisim_cli.features.languages import LANGUAGES, language_shares, stop_words
from chisim_cli.features.vectors.word_vectors import lsa_and_chisim
from chisim_cli.features.views import WordList
from chisim_cli.features.words import Words, split
from tests import plain_text
from tests.helpers import ENCODER, example_rows, require_encoder, snapshot


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Why NOT E17? 5%!", ["why", "not", "e17", "?", "5", "%", "!"]),
        ("fine😀 €3", ["fine", "😀", "€", "3"]),
        ("Cafe\u0301 ＡＢ", ["café", "ab"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("面包ok", ["面", "包", "ok"]),
        ("ขนม", ["ขน", "นม"]),
    ],
)
def test_words(text, words):
    assert split(text) == words


@given(st.text(st.characters(max_codepoint=127)))
def test_the_quick_path_for_ascii_is_the_general_one(text):
    assert [*split(text), "é"] == split(f"{text} é")


def test_every_language_has_stop_words():
    assert all(len(stop_words(name)) > 10 for name in LANGUAGES)
    assert {"le", "pas"} <= stop_words("French") and "nicht" in stop_words("german")


def test_stressed_counts_and_spellings_are_the_plain_ones():
    texts = [f"{text} {text[:20]}" for text, _ in example_rows()]
    words = Words.of(texts)
    known = words.spellings[::2]
    numbers = WordList(known).numbers(words.spellings)
    found = lead_weighted_counts(words, numbers, len(known), 3).toarray()
    expected = plain_text.lead_weighted_counts([*map(split, texts)], known, 3)
    np.testing.assert_allclose(found, expected, rtol=1e-5)

    grams, some = spelling_counts(known[:40]), [plain_text.grams(word) for word in known[:40]]
    shared = [[sum(a == b for a in one for b in other) for other in some] for one in some]
    assert (grams @ grams.T).toarray().tolist() == shared


def test_word_vectors_are_the_plain_ones():
    rng = np.random.default_rng(0)
    X = plain_text.unit(rng.random((14, 30)) * (rng.random((14, 30)) < 0.4))
    found = lsa_and_chisim(sparse.csr_array(X, dtype=np.float32), 5, 0)[1]
    expected = plain_text.word_vectors(X, 5)
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=2e-3)


def test_the_encoder_knows_meanings_and_caches_its_vectors(monkeypatch):
    require_encoder()
    texts = ["my bicycle has a flat wheel", "the bike tyre is flat", "the cake is in the oven"]
    vectors = encode(pinned(ENCODER), texts)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3
    assert len(snapshot("cache/vectors")) == 1
    monkeypatch.setattr(
        "chisim_cli.features.encoders.encoder._LoadedEncoder.batches",
        lambda *_: pytest.fail("not cached"),
    )
    assert (encode(pinned(ENCODER), texts[::-1]) == vectors[::-1]).all()


def test_english_texts_of_a_few_words_are_english():
    beginnings = [" ".join(text.split()[:2]) for text, _ in example_rows()]
    assert language_shares(beginnings)["en"] >= 0.95
