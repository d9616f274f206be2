import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.svm import SVC
from strkernels import SubsequenceStringKernel

from chisim_cli import WordSequenceKernel
from chisim_cli.papers.kernels import word_sequence_kernel
from tests import plain

EXACT = {"atol": 1e-10, "rtol": 0}
documents = st.lists(st.lists(st.sampled_from("abcd"), max_size=8), min_size=1, max_size=4)


@pytest.mark.parametrize("length", [1, 2, 3, 4])
@given(documents, documents, st.sampled_from([0.3, 0.9, 1]), st.booleans(), st.booleans())
def test_matches_enumeration(length, first, second, decay, normalize, sum_lengths):
    def raw(s, t):
        lengths = range(1, length + 1) if sum_lengths else [length]
        return sum(plain.word_sequence_kernel(s, t, n, decay) for n in lengths)

    def expected(a, b):
        scale = (lambda s: raw(s, s) ** 0.5 or 1) if normalize else (lambda s: 1)
        return np.array([[raw(s, t) / scale(s) / scale(t) for t in b] for s in a])

    kernel = WordSequenceKernel(length, decay, normalize, sum_lengths)
    square = expected(first, first)
    assert_allclose(kernel(first, second), expected(first, second), **EXACT)
    assert_allclose(kernel(first), square, **EXACT)
    assert_allclose(kernel.diag(first), square.diagonal(), **EXACT)
    assert_allclose(kernel.operator(first).times(np.eye(len(first))), square, **EXACT)


@pytest.mark.parametrize("length", [2, 3, 4])
def test_matches_strkernels(length):
    rng = np.random.default_rng(0)
    strings = np.array(["".join(rng.choice(list("abcdefgh"), 25)) for _ in range(6)])

    def up_to(n):
        return SubsequenceStringKernel(None, maxlen=n, ssk_lambda=0.7)(strings, strings)

    ours = WordSequenceKernel(length, 0.7)([list(string) for string in strings])
    assert_allclose(ours, up_to(length) - up_to(length - 1), **EXACT)


@pytest.mark.parametrize("kept", [0, 300, 10**6])
def test_features_that_do_not_fit_are_made_anew(monkeypatch, kept):
    sequences = list(np.random.default_rng(0).integers(0, 12, (9, 20)))
    kernel = WordSequenceKernel(sum_lengths=True)
    expected = kernel(sequences)
    monkeypatch.setattr(word_sequence_kernel, "_BLOCK_ENTRIES", 40)
    monkeypatch.setattr(word_sequence_kernel, "_KEPT_ENTRIES", kept)
    assert_allclose(kernel.operator(sequences).times(np.eye(9)), expected, **EXACT)


def test_a_document_of_50_000_words():
    long = np.random.default_rng(0).integers(0, 20_000, 50_000)
    tracemalloc.start()
    gram = WordSequenceKernel()([long, long[:2], []])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300e6
    assert gram[0, 1] == pytest.approx(0.9**4)
    assert gram[0, 0] > 49_999 * 0.9**4
    assert not gram[2].any()
    assert WordSequenceKernel(3)([long], [long[:3]])[0, 0] == pytest.approx(0.9**6)


def test_word_order_separates_classes_in_svc():
    train = ["dog bites man", "big dog bites a man", "man bites dog", "a man bites the dog"]
    model = SVC(kernel=WordSequenceKernel(normalize=True)).fit(
        [s.split() for s in train], [0, 0, 1, 1]
    )
    assert model.predict(["the dog bites that man", "old man bites dog"]).tolist() == [0, 1]
