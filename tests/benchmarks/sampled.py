"""The commands that need no model, on a large archive with a random labelled sample."""

import os
from unittest.mock import patch

import numpy as np
import pandas as pd

from tests.benchmarks.documents import OUT, newsgroups
from tests.benchmarks.measuring import at_most, whole_process
from tests.benchmarks.sizes import scaled
from tests.helpers import COMMAND


def sampled_archive(size):
    """Stretches of 25 words of a post, each labelled with its hierarchy, such as `sci`.

    The first 500 keep their labels. Four guesses in five are the label, and the others are random.
    The columns to regress on are made up, except for the post's length.
    """
    rng = np.random.default_rng(0)
    posts = newsgroups().assign(words=lambda x: x.text.str.split())
    posts = posts[posts.words.str.len() >= 25].sample(size, replace=True, random_state=0)
    lengths = posts.words.str.len().to_numpy()
    starts = rng.integers(lengths - 24)
    labels = posts.label.str.partition(".")[0].to_numpy()
    is_drawn = np.arange(size) < min(500, size // 2)
    return pd.DataFrame(
        {
            "text": [" ".join(x[i : i + 25]) for x, i in zip(posts.words, starts, strict=True)],
            "label": np.where(is_drawn, labels, ""),
            "guess": np.where(rng.random(size) < 0.8, labels, rng.permutation(labels)),
            "source": rng.choice(["mail", "web"], size),
            "region": rng.choice(["north", "east", "south", "west"], size),
            "length": lengths,
            "replies": rng.poisson(3, size),
            "date": np.datetime64("2020-01-01") + rng.integers(1461, size=size),
        }
    )


def regress(size=100_000):
    """`regress` and `count` on `size` rows, with the encoder setting that users have."""
    archive = OUT.with_name("sampled.csv")
    sampled_archive(scaled(size)).to_csv(archive, index=False)
    options = "--random-sample", "--guess-column", "guess", "--out", OUT
    columns = [f"--on={name}" for name in ("source", "region", "length", "replies", "date")]
    for command, *question in (["regress", *columns], ["count"]):
        with patch.dict(os.environ, CHISIM_ENCODER="auto"):
            time, peak = whole_process(*COMMAND, command, archive, *question, *options)
        what = f"`{command}` without a model, {size:,} texts of 25 words, 500 labels and guesses"
        yield at_most(what, "", time, 180, " s")
        yield at_most("The same, peak memory", "", peak, 2, " GiB")
