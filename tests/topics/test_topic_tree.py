"""Sub-topics, the classes that a user keeps, the merging of groups, and the topics' names."""

from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, homogeneity_score

from chisim_cli import Archive, TextClusterer
from chisim_cli.analysis.scores import partition_scores
from chisim_cli.base.arrays import one_hot, unit_rows
from chisim_cli.papers.clustering.baselines import BertopicRecipe
from chisim_cli.topics.kept_classes import agglomerated
from chisim_cli.topics.names import telling_words
from chisim_cli.topics.subtopics import grow_tree
from tests.helpers import as_csv, nested_subjects, records, require_encoder, subjects, write

TEXTS, LABELS = nested_subjects()


def test_the_narrow_subjects_are_the_broad_ones_sub_topics():
    model = TextClusterer(2).fit(TEXTS)
    leaves = [own[0] for own in model.subgroups_]
    assert {"1.1", "1.2", "2.1", "2.2"} <= model.topic_words_.keys() and len(set(leaves)) <= 12
    assert homogeneity_score(LABELS, leaves) > 0.95
    assert adjusted_rand_score([x[:3] for x in LABELS], [x[0] for x in leaves]) == 1
    assert "telescope" not in model.topic_words_[leaves[0]][:4]  # its sibling has that too
    flat = TextClusterer(2, depth=1).fit(TEXTS)
    assert (flat.strengths_ == model.strengths_).all() and len(flat.topic_words_) == 2


@pytest.mark.parametrize("seed", range(5))
def test_narrow_subjects_that_hardly_touch_are_joined_by_what_they_share(seed):
    groups = TextClusterer(2, depth=1, random_state=seed).fit(TEXTS).strengths_.argmax(axis=1)
    assert adjusted_rand_score([label[:3] for label in LABELS], groups) == 1


def test_documents_that_fall_into_no_parts_are_not_split():
    rng = np.random.default_rng(0)
    words = [
        ["".join(rng.choice(list(letters), 6)) for _ in range(150)]
        for letters in ("abcdefgh", "stuvwxyz")
    ]
    texts = [" ".join(rng.choice(own, 40)) for own in words for _ in range(300)]
    assert list(TextClusterer(2).fit(texts).topic_words_) == ["1", "2"]


def test_a_larger_corpus_gets_larger_sub_topics():
    """Each of the 100 narrow subjects is clear, but has fewer texts than the root of all 1,500."""
    rng = np.random.default_rng(0)
    broad, narrow = rng.standard_normal((10, 1, 1, 60)), rng.standard_normal((10, 10, 1, 60))
    vectors = unit_rows(
        (broad + narrow + 0.3 * rng.standard_normal((10, 10, 15, 60))).reshape(1500, 60)
    )
    parents, _ = grow_tree(vectors, one_hot(np.arange(1500) // 150, 10), 2, rng)
    assert 0 < len(parents) <= 1500**0.5


def test_a_saved_model_gives_the_same_sub_topics_and_shares(chisim):
    write("d.csv", as_csv(zip(TEXTS, [x[:3] for x in LABELS], strict=True), ["text", "field"]))
    found = chisim("cluster", "d.csv", "-k", 2, "--save", "m", "--by", "field", "--shares", "s.csv")
    assert found.stdout.startswith("document,groups,text,strengths,names,subgroups,field\n")
    assert chisim("predict", "m", "d.csv").stdout == found.stdout
    shares = chisim("count", "m", "d.csv", "--by", "field").stdout
    assert shares == Path("s.csv").read_text()
    assert sorted(row["share"] for row in records(shares)) == ["0.0", "0.0", "1.0", "1.0"]


@pytest.mark.parametrize("n_clusters", [None, 3])
def test_named_topics_are_kept_and_others_found_in_the_rest(n_clusters):
    classes = {"Heavens": "sunspot, corona, crater, lunar", "Nonesuch": ""}
    model = TextClusterer(n_clusters, classes=classes).fit(TEXTS)
    assert model.absent_classes_ == ["Nonesuch"] and model.names_[0] == "Heavens"
    expected = ["sky" if label.startswith("sky") else label for label in LABELS]
    assert (model.memberships_[:, 0] == [x == "sky" for x in expected]).all()
    assert homogeneity_score(expected, model.strengths_.argmax(axis=1)) > 0.95


def test_as_many_clusters_as_classes_leave_no_rest():
    model = TextClusterer(2, classes=["telescope", "kitchen"]).fit(TEXTS)
    assert [model.names_[i] for i in model.strengths_[[0, -1]].argmax(axis=1)] == [
        "telescope",
        "kitchen",
    ]
    with pytest.raises(ValueError, match="fewer clusters"):
        TextClusterer(1, classes=["telescope", "kitchen"]).fit(TEXTS)


def test_merging_is_the_plain_one():
    links = np.random.default_rng(0).random((9, 9)) ** 4
    links += links.T
    sets = [[group] for group in range(9)]

    def closeness(pair):
        a, b = pair
        return links[np.ix_(a, b)].sum() / (links[a].sum() * links[b].sum())

    while len(sets) > 3:
        a, b = max(((a, b) for a in sets for b in sets if a < b), key=closeness)
        sets = [own for own in sets if own not in (a, b)] + [sorted(a + b)]
    found = agglomerated(links, 3)
    assert sorted(sets) == [np.flatnonzero(found == group).tolist() for group in range(3)]


def test_many_groups_and_more_documents_than_any_sample():
    rng = np.random.default_rng(0)
    words = rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (35, 8, 7))
    words = [["".join(word) for word in own] for own in words]
    labels = rng.integers(35, size=10_500)
    model = TextClusterer(35, depth=1).fit([" ".join(rng.choice(words[i], 8)) for i in labels])
    assert partition_scores(labels, model.strengths_.argmax(axis=1))["accuracy"] > 0.9


def test_accuracy_after_matching_by_hand():
    scores = partition_scores(np.array([0, 0, 0, 1, 1, 1]), np.array([2, 2, 1, 1, 0, -1]))
    assert scores["accuracy"] == 3 / 6
    assert partition_scores(np.array([0, 0, 1]), np.array([1, 1, 0])) == {"accuracy": 1, "nmi": 1}


@pytest.mark.parametrize(("with_neighbour", "term"), [(6, "solar flare"), (3, "flare")])
def test_a_word_is_named_with_its_neighbour_only_if_they_mostly_go_together(with_neighbour, term):
    texts = [f"solar flare {i}" if i < with_neighbour else f"flare {i}" for i in range(10)]
    distinct = Archive([*texts, "rye loaf", "wheat dough"]).distinct
    members = np.array([["flare" in text] for text in distinct.texts])
    assert telling_words(distinct, np.arange(len(distinct)), members, ())[0][0] == term


def test_names_hold_no_markup_or_addresses():
    texts, labels = subjects()
    litter = (
        ' &lt;A HREF="http://stars.example.com/x"&gt; <td align=left> it#39;s quot; ann@mail.org'
    )
    texts = [text + litter * (own == ["sky"]) for text, own in zip(texts, labels, strict=True)]
    named = {word for own in TextClusterer(3).fit(texts).telling_words_ for word in own}
    assert named <= {word for text in subjects()[0] for word in text.split()}


@pytest.mark.parametrize(
    "words",
    [
        {"a": "足球 比赛 教练 冠军", "b": "股票 银行 市场 利率", "": "的 我们 了"},
        {"a": "ฟุตบอล สนาม ประตู กีฬา", "b": "ธนาคาร ตลาด หุ้น ดอกเบี้ย", "": "และ ของ ที่"},
    ],
)
def test_names_are_whole_words_where_there_are_no_spaces(words):
    texts = [text.replace(" ", "") for text in subjects(words=words)[0]]
    found = TextClusterer(2).fit(texts).telling_words_
    assert sorted(map(sorted, found)) == sorted(sorted(words[name].split()) for name in "ab")


@pytest.mark.parametrize("clustering", ["kmeans", "hdbscan"])
@pytest.mark.xdist_group("umap")
def test_bertopics_recipe_finds_the_subjects(clustering, monkeypatch):
    require_encoder()
    monkeypatch.setattr("umap.UMAP", partial(import_module("umap").UMAP, n_epochs=40))
    found = BertopicRecipe(3, clustering=clustering, random_state=0).fit_predict(subjects()[0])
    assert partition_scores(np.arange(120) // 40, found.argmax(axis=1))["accuracy"] > 0.9
