import random
from itertools import combinations, pairwise

import numpy as np

from chisim_cli.features.near_copies import near_copy_groups
from chisim_cli.features.words import Words


def plain_similarity(one, other):
    a, b = ({*words, *pairwise(["^", *words])} for words in (one, other))
    return len(a & b) / len(a | b)


def test_groups_are_those_of_comparing_all_pairs():
    rng = random.Random(0)
    vocabulary = [f"w{i}" for i in range(300)]
    texts = [rng.choices(vocabulary, k=rng.randint(1, 60)) for _ in range(150)]
    for words in texts[:100]:
        copy = list(words)
        for _ in range(rng.randint(0, 6)):
            copy[rng.randrange(len(copy))] = rng.choice(vocabulary)
        texts.append(copy)
    groups = near_copy_groups(Words.of([" ".join(words) for words in texts]), np.arange(250))
    pairs = list(combinations(range(len(texts)), 2))
    near = {(i, j) for i, j in pairs if plain_similarity(texts[i], texts[j]) >= 0.75}
    assert 40 < len(near) < 90
    assert {(i, j) for i, j in pairs if groups[i] == groups[j]} == near


def test_a_fingerprint_depends_on_the_words_and_their_order_alone():
    alone = Words.of(["a b c"]).fingerprints()[0]
    others = Words.of(["zebra", "", "A, b. c", "b a c"]).fingerprints()
    assert (others == alone).tolist() == [False, False, True, False]
