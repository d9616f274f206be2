"""HIERARCHICAL as one would first write it, with scikit-learn and dense NumPy.

It already tokenises once and stems each word once, and shares SC between k-NN and NC.
"""

import re
import sys
import tarfile
import time
from collections import defaultdict
from functools import cache

import numpy as np
from nltk.stem import PorterStemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer
from sklearn.feature_selection import mutual_info_classif
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.model_selection import train_test_split

from tests import plain
from tests.benchmarks.sizes import clipped, repeated, scaled

stem = cache(PorterStemmer().stem)


def analyze(message):
    head, _, body = message.partition("\n\n")
    text = " ".join([*re.findall("^Subject:(.*)", head, re.MULTILINE), body]).lower()
    return [stem(word) for word in re.findall("[a-z]{2,}", text) if word not in ENGLISH_STOP_WORDS]


texts, groups = [], []
with tarfile.open(sys.argv[1]) as tar:
    for member in tar:
        if member.isfile() and (group := member.name.split("/")[-2]).startswith(("comp.", "rec.")):
            texts.append(clipped(tar.extractfile(member).read().decode("latin-1")))
            groups.append(group)
words = CountVectorizer(analyzer=analyze, binary=True).fit_transform(texts)
labels = np.unique(groups, return_inverse=True)[1]

accuracies, selecting = defaultdict(list), 0
for run in range(repeated(10)):
    rng = np.random.default_rng(run)
    members = (np.flatnonzero(labels == group) for group in range(9))
    sample = np.concatenate([rng.choice(own, scaled(500), replace=False) for own in members])
    train, test = train_test_split(sample, test_size=0.5, stratify=labels[sample], random_state=run)
    y, seen = labels[train], np.unique(words[train].indices)
    start = time.perf_counter()
    top = seen[np.argsort(-mutual_info_classif(words[train][:, seen], y))[:1000]]
    selecting += time.perf_counter() - start
    X, new = (words[rows][:, top].toarray().astype(float) for rows in (train, test))
    M, votes = (
        plain.padded(X, y, 2),
        {"cosine-knn": plain.knn_votes(cosine_similarity(new, X), y, 3)},
    )
    for cross_class in (0, 1):
        SC = plain.chisim(M, 3, y, cross_class)[1]
        votes[f"chisim-l{cross_class}-knn"] = plain.knn_votes(
            plain.similarities_to(M, SC, new), y, 3
        )
        votes[f"chisim-l{cross_class}-nc"] = plain.similarities_to(
            plain.class_vectors(M, y), SC, new
        )
    for method, found in votes.items():
        accuracies[method].append((found.argmax(axis=1) == labels[test]).mean())

print("method,metric,mean,std")
for method, runs in accuracies.items():
    print(f"{method},accuracy,{np.mean(runs)},{np.std(runs, ddof=1)}")
print(f"selection,seconds,{selecting},")
