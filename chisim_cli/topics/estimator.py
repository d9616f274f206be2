"""`TextClusterer`, which finds overlapping topics in texts. The method is not in the papers.

Its time grows only linearly with the documents, since every costly stage works on a sample.
"""

import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

import numpy as np
from threadpoolctl import threadpool_limits

from chisim_cli.base.arrays import Array, Labels, Rows, random_state_of
from chisim_cli.base.parameters import Count, NonNegative, Share, check_parameters, parameters
from chisim_cli.features.archive import Archive
from chisim_cli.features.class_names import THE_REST, Classes, described, texts_of_classes
from chisim_cli.features.encoders.choice import AUTO, chosen_encoder
from chisim_cli.features.encoders.encoder import MOST_WORDS, Encoder
from chisim_cli.features.languages import stop_words
from chisim_cli.features.text_estimator import TextEstimator
from chisim_cli.features.vectors.topic_vectors import TopicVectors, TopicVectorSettings
from chisim_cli.topics.first_groups import agreed_groups, choose_number
from chisim_cli.topics.kept_classes import with_classes
from chisim_cli.topics.model import TopicModel, Tree, placeholder_rows
from chisim_cli.topics.model_file import CLUSTERER_FORMAT
from chisim_cli.topics.names import name_of, telling_words
from chisim_cli.topics.overlap import overlapping_groups
from chisim_cli.topics.subtopics import grow_tree

_log = logging.getLogger(__name__)

_MOST_GROUPS = 500  # bounds OKM's time, which grows with the square of the groups
_MOST_DOCUMENTS = 10_000  # the word vectors are learned from a sample of this size
# `auto` uses no encoder if that would have to read more words than this, which take some minutes.
_MOST_ENCODED = 2_000_000


@parameters
class TextClusterer(TextEstimator):
    """Find overlapping topics in texts of any language.

    Each text gets a vector from the word similarities of χ-Sim and of latent semantic analysis
    (LSA), and from a sentence encoder. The vectors are clustered into groups, and overlapping
    k-means (OKM) decides which texts belong to several. Each group is then split into sub-topics.

    Parameters
    ----------
    n_clusters : the number of groups. None chooses it from the data, between 2 and 40.
    encoder : a sentence encoder to add, as for `TextClassifier`. "auto" uses no encoder if that
        would have to read over two million words.
    stopwords : what to leave out of the texts: a language such as "french", a list of words,
        or "none". By default, the function words of the languages found in the texts.
    similarity : χ-Sim's share of the vector that is made from a text's words. LSA has the rest.
    spelling : the weight of runs of four characters, relative to that of whole words.
    lead : the extra weight of a document's first words.
    encoder_weight : the weight of the encoder's vector, relative to that of the words' vector.
        It counts double for short texts.
    dimensions : the length of χ-Sim's vectors and of LSA's. It is lowered to a third of the number
        of documents if that is less.
    overlap_penalty : how much a further group is discouraged, as in `OverlappingKMeans`.
    min_strength : the score that a document needs to join a further group, as a share of the
        median score of that group's own documents.
    random_state : the seed of the samples and of the starts of k-means.
    classes : topics to keep under their names: a list, or a dict from each name to a description.
        More groups are found in the remaining documents, and `n_clusters` counts both kinds.
    depth : the most levels of topics. 1 finds no sub-topics.
    keep_boilerplate : whether to read the passages that many texts repeat, such as signatures and
        notices. By default they are cut out, of new texts too.

    Attributes
    ----------
    memberships_ : booleans of documents × groups, with the largest group first. A text without
        known words is in no group.
    strengths_ : documents × groups, from 0 to 1, and 0 outside the document's groups.
    telling_words_ : for each group, the words that best tell it from the other documents.
    names_ : each group's name, which is its first telling words or the name of its class.
    subgroups_ : for each document, its narrowest topic in each of its groups, such as "3.2".
    topic_words_ : a dict from each such number, of a group or a sub-topic, to its telling words.
    absent_classes_ : those of `classes` that are left out, since no text has any of their words.
    placeholders_ : the repeated texts, such as "No comment", that are in no group.
    embedding_ : the documents' vectors, as documents × dimensions.
    choice_ : how the number of groups was chosen, or None with `n_clusters` or `classes`. It has
        the `modularity` of each number tried, the `best` number, and its near `rivals`. The fit
        starts from `best` groups, and drops any that ends up as no document's first choice.
    """

    n_clusters: Count | None = None
    encoder: str | None = AUTO
    stopwords: str | list[str] | None = None
    similarity: Share = 0.25
    spelling: NonNegative = 0.8
    lead: NonNegative = 3.0
    encoder_weight: NonNegative = 1.0
    dimensions: Count = 150
    overlap_penalty: NonNegative = 0.3
    min_strength: NonNegative = 0.5
    random_state: Any = 0
    classes: Classes | None = None
    depth: Count = 3
    keep_boilerplate: bool = False

    _format = CLUSTERER_FORMAT

    def fit(self, X: Iterable[str], y: None = None) -> Self:
        """Find the topics of strings or of an `Archive`, and return the fitted estimator.

        The order of the texts changes nothing, and a repeated text counts once.
        """
        check_parameters(self)
        rng = np.random.default_rng(random_state_of(self.random_state).randint(2**31))
        archive = Archive.of(X).for_learning(self.keep_boilerplate)
        self._require_documents(len(archive))
        # The fit works on `rows` of the distinct texts. `copy_of` finds each given text among them.
        rows, copy_of = np.unique(archive.rows, return_inverse=True)

        descriptions = described(self.classes, fewest=1) if self.classes else {}
        # A class that takes the rest is no topic. The further groups are found in its documents.
        texts = texts_of_classes(descriptions)
        class_texts = {str(name): text for name, text in texts.items() if text != THE_REST}
        lengths = archive.distinct.words.lengths
        encoder = chosen_encoder(
            self.encoder, archive.distinct, list(class_texts.values()), _why_no_encoder(lengths)
        )
        settings = self._vector_settings(len(archive.distinct), encoder, rng)
        space = archive.distinct.topic_vectors(settings)
        placeholders = placeholder_rows(
            archive.distinct, rows, np.bincount(copy_of), space.vocabulary
        )
        space = space.without(np.union1d(placeholders, np.flatnonzero(lengths == 0)))

        vectors = self._usable(space.documents, rows)
        kept = self._kept_classes(space, class_texts)
        coefficients = self._find_groups(vectors, list(kept.values()), rng)
        groups = overlapping_groups(
            vectors,
            coefficients,
            rng,
            overlap_penalty=self.overlap_penalty,
            min_strength=self.min_strength,
        )
        strengths = groups.strengths(space.documents)[rows]
        largest_first = np.argsort(-np.count_nonzero(strengths[copy_of], axis=0), kind="stable")
        strengths = strengths[:, largest_first]

        tree = self._find_subtopics(space.documents[rows], strengths > 0, rng)
        in_topics = tree.memberships(space.documents[rows], strengths > 0)

        _log.info("Naming groups")
        dropped = stop_words(self.stopwords or ())
        words = telling_words(archive.distinct, rows, in_topics, dropped, tree.parents.tolist())
        names = list(map(name_of, words))
        for name, group in zip(kept, np.argsort(largest_first), strict=False):
            names[group] = name

        n_groups = len(largest_first)
        self.model_: TopicModel = TopicModel(
            passages=archive.distinct.passages,
            vocabulary=space.vocabulary,
            lead=float(self.lead),
            embedding=space.embedding,
            groups=groups.in_order(largest_first),
            names=names[:n_groups],
            tree=replace(tree, names=names[n_groups:]),
            placeholders=[archive.distinct.texts[row] for row in placeholders],
        )
        self.telling_words_ = words[:n_groups]
        self.topic_words_ = dict(zip(tree.paths(n_groups), words, strict=True))
        self.subgroups_ = tree.leaves_of(in_topics[copy_of])
        self.strengths_ = strengths[copy_of]
        self.memberships_ = self.strengths_ > 0
        self.embedding_ = space.documents[archive.rows]
        return self

    def _kept_classes(self, space: TopicVectors, class_texts: dict[str, str]) -> dict[str, Array]:
        """Return the classes' vectors by name, and note in `absent_classes_` which have none."""
        texts = list(class_texts.values())
        vectors = dict(zip(class_texts, space.place(texts), strict=True)) if texts else {}
        self.absent_classes_ = [name for name, vector in vectors.items() if not vector.any()]
        return {name: vector for name, vector in vectors.items() if vector.any()}

    def _find_groups(self, vectors: Array, classes: list[Array], rng: np.random.Generator) -> Array:
        """Return the coefficients that score a vector for each group. The classes come first."""
        self.choice_ = None if self.n_clusters or classes else choose_number(vectors, rng)
        _log.info("Finding groups")
        if classes:
            return with_classes(vectors, np.array(classes), self.n_clusters, rng)
        n_groups = self.choice_.best if self.choice_ else self.n_clusters or 1
        return agreed_groups(vectors, n_groups, rng)

    def _find_subtopics(self, vectors: Array, in_groups: Labels, rng: np.random.Generator) -> Tree:
        """Return the tree of sub-topics without their names, which are found with the groups'."""
        with threadpool_limits(1):  # its many small fits would only wait for their threads
            parents, coefficients = grow_tree(vectors, in_groups, self.depth, rng)
        return Tree(parents=parents, coefficients=coefficients, names=[])

    def _require_documents(self, n_documents: int) -> None:
        n_classes = len(self.classes or ())
        wanted = self.n_clusters or n_classes or 1
        if wanted < n_classes:
            raise ValueError(f"fewer clusters ({wanted:,}) than classes to keep ({n_classes:,})")
        if wanted > n_documents:
            raise ValueError(f"more clusters ({wanted:,}) than documents ({n_documents:,})")
        if wanted > _MOST_GROUPS:
            raise ValueError(f"more clusters ({wanted:,}) than the limit, {_MOST_GROUPS}")

    def _vector_settings(
        self, n_documents: int, encoder: Encoder | None, rng: np.random.Generator
    ) -> TopicVectorSettings:
        sample = np.sort(rng.permutation(n_documents)[:_MOST_DOCUMENTS])
        return TopicVectorSettings(
            stopwords=None if self.stopwords is None else stop_words(self.stopwords),
            similarity=self.similarity,
            spelling=self.spelling,
            lead=self.lead,
            encoder=encoder,
            encoder_weight=self.encoder_weight,
            dimensions=min(self.dimensions, max(n_documents // 3, self.n_clusters or 2)),
            sample=tuple(sample.tolist()),
            seed=int(rng.integers(2**31)),
        )

    def _usable(self, vectors: Array, rows: Rows) -> Array:
        """Return the vectors of the `rows`, except for texts that share no word with another."""
        usable = np.intersect1d(rows, np.flatnonzero(vectors.any(axis=1)))
        wanted = self.n_clusters or len(self.classes or ()) or 1
        if len(usable) < wanted:
            raise ValueError(
                f"only {len(usable)} different texts share words: too few for {wanted} groups"
            )
        return vectors if len(usable) == len(vectors) else vectors[usable]

    @property
    def names_(self) -> list[str]:
        return self.model_.names

    @property
    def placeholders_(self) -> list[str]:
        return self.model_.placeholders

    def fit_predict(self, X: Iterable[str], y: None = None) -> Array:
        """Find the topics, and return the texts' memberships as booleans of documents × groups."""
        return self.fit(X).memberships_

    def predict(self, X: Iterable[str]) -> Array:
        """Return the memberships of new texts, as booleans of documents × groups."""
        return self.transform(X) > 0

    def transform(self, X: Iterable[str]) -> Array:
        """Return how strongly new texts belong to each group, as documents × groups."""
        self._require_fitted()
        return self.model_.strengths(X)


def _why_no_encoder(lengths: Array) -> str | None:
    """Return the reason why `auto` should not encode texts of these lengths, if there is one."""
    if lengths.clip(max=MOST_WORDS).sum() > _MOST_ENCODED:
        return "so many words would take long. To use one all the same, name it with --encoder"
    return None
