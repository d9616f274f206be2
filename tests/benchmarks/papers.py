"""The speed of the papers' methods."""

import sys
import tempfile
import time
from functools import cache, partial

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from strkernels import SubsequenceStringKernel

from chisim_cli import ChiSimClassifier, KernelOverlappingKMeans, TextVectorizer, WordSequenceKernel
from chisim_cli.experiments.corpora.download import fetch
from chisim_cli.experiments.corpora.registry import CORPORA
from chisim_cli.experiments.protocols.datasets import Pool
from chisim_cli.experiments.protocols.tasks import TASKS
from chisim_cli.papers.kernels.word_sequence_kernel import _encode, kernel_values
from tests import plain
from tests.benchmarks import sizes
from tests.benchmarks.measuring import at_most, in_own_process, output_of, seconds, speedup
from tests.benchmarks.sizes import repeated, scaled
from tests.helpers import COMMAND, load_experiment, means


@cache
def pool(name):
    config = load_experiment(name).points[0].config
    return Pool(config.dataset, TASKS[config.task].single_label)


def hierarchical(n):
    """n documents × 1,000 words, drawn with replacement where the nine groups have too few."""
    labels, words = pool("hierarchical").summary().labels, TextVectorizer()
    X = words.fit_transform(pool("hierarchical").tokens(words), labels)
    rows = np.random.default_rng(0).choice(len(labels), scaled(n), replace=n > len(labels))
    return X[rows], labels[rows].argmax(axis=1)


def abstracts(n):
    return pool("ohsumed-all").tokens(TextVectorizer())[np.arange(scaled(n))].sequences()


def fit():
    for n, target in ((2250, 10), (10_000, 50)):
        X, y = hierarchical(n)
        M = plain.padded(X.toarray(), y, 2)
        for cross_class in (0, 1):
            printed = seconds(plain.chisim, M, 3, y, cross_class, repeats=3 if n < 5000 else 1)
            ours = seconds(ChiSimClassifier(cross_class=cross_class).fit, X, y, repeats=7)
            what = f"χ-Sim fit, {n:,} × 1,000, λ={cross_class}: printed equations / ours"
            yield speedup(what, printed, ours, target)
        svc = seconds(LinearSVC().fit, normalize(X), y, repeats=3)
        yield [f"LinearSVC fit, {n:,} × 1,000", f"{svc:.3g} s", "", "", ""]


def _fit_and_predict():
    def call(X, y):
        ChiSimClassifier(decision="nearest_class").fit(X, y).predict(X)

    return [seconds(call, *hierarchical(n), repeats=5) for n in (200_000, 20_000)]


def scale():
    (large, small), peak = in_own_process(_fit_and_predict)
    what = "χ-Sim fit and nearest class, 200,000 / 20,000 documents"
    yield at_most(what, f"{large:.3g} s / {small:.3g} s", large / small, 12, "×")
    yield at_most("The same, peak memory", "", peak, 2, " GiB")


def kernel():
    documents, ours = abstracts(2000), WordSequenceKernel()
    pairs = *_encode(documents), *np.triu_indices(len(documents))
    kernel_values(*pairs[:2], pairs[2][:1], pairs[3][:1], 2, 2, 0.9)  # compile
    programme = seconds(kernel_values, *pairs, 2, 2, 0.9)
    what = "WSK Gram matrix, 2,000 abstracts: compiled programme / feature map"
    yield speedup(what, programme, seconds(ours, documents, repeats=3), 15)

    # strkernels takes one ASCII character per word.
    ids, offsets = _encode(documents[:500])
    strings = np.array(["".join(map(chr, 33 + part % 94)) for part in np.split(ids, offsets[1:-1])])
    theirs = seconds(SubsequenceStringKernel(None, maxlen=2, ssk_lambda=0.9), strings, strings)
    what = "The same, 500 abstracts folded to 94 symbols: `strkernels` / feature map"
    yield speedup(what, theirs, seconds(ours, [list(string) for string in strings], repeats=3))


class _TimedKOKM(KernelOverlappingKMeans):
    def _gram(self, X):
        gram = super()._gram(X)
        self.gram_ready_ = time.perf_counter()
        return gram


def _kokm_iteration(n):
    """Seconds per update and assignment, from the fit's time after the features are made."""
    times = []
    for _ in range(repeated(3)):
        model = _TimedKOKM(23, "wsk", random_state=0).fit(abstracts(n))
        # The first assignment has no update before it, and counts as half.
        times.append((time.perf_counter() - model.gram_ready_) / (model.n_iter_ + 0.5))
    return min(times)


def kokm():
    large, peak = in_own_process(partial(_kokm_iteration, 13_929))
    small = _kokm_iteration(1393)
    what = "KOKM-WSK per iteration, 13,929 / 1,393 abstracts"
    yield at_most(what, f"{large:.3g} s / {small:.3g} s", large / small, 13, "×")
    yield at_most("The same, peak memory", "", peak, 3, " GiB")


def run():
    archive, outputs = fetch(CORPORA["20ng-bydate"])[0], []
    ids = ["chisim-l1-knn", "chisim-l1-nc", "chisim-l0-knn", "chisim-l0-nc", "cosine-knn"]
    with tempfile.TemporaryDirectory() as folder:
        settings = {"CHISIM_CACHE": folder, "CHISIM_MIRROR": str(archive.parent)}

        def call(command):
            outputs.append(output_of(*command, **settings))

        ours = [*COMMAND, "run", "hierarchical", "--format=csv", f"--out={folder}"]
        ours += [f"--runs={repeated(10)}", *(f"--method={id}" for id in ids)]
        theirs = seconds(call, [sys.executable, "-m", "tests.benchmarks.straightforward", archive])
        cold, cached = seconds(call, ours), seconds(call, ours)
    # Other samples, so only close; but it shows that the script does the same work.
    gaps = [abs(means(outputs[0])[id] - means(outputs[1])[id]) for id in ids]
    assert max(gaps) < 0.03 or sizes.IS_TINY, outputs
    yield speedup(
        "Ten HIERARCHICAL splits, archive to table: plain script / empty cache", theirs, cold, 5
    )
    rest = theirs - means(outputs[0], "seconds")["selection"]
    yield speedup("The same, not counting the script's `mutual_info_classif`", rest, cold)
    yield speedup("The same, fully cached", theirs, cached)
    yield ["`chisim --help`", f"{seconds(call, [*COMMAND, '--help'], repeats=3):.2g} s", "", "", ""]
