"""Strings in, overlapping groups out, in time linear in the documents. Not in the papers."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

import numpy as np
from threadpoolctl import threadpool_limits

from chisim_cli.base.arrays import Array, Labels, Rows, random_state_of
from chisim_cli.base.parameters import Count, NonNegative, Share, check_parameters, parameters
from chisim_cli.features.archive import Archive
from chisim_cli.features.class_names import Classes, class_text, described
from chisim_cli.features.encoders.choice import AUTO, chosen_encoder
from chisim_cli.features.encoders.encoder import Encoder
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

MOST_GROUPS = 500
_MOST_DOCUMENTS = 10_000  # that the word vectors are learned from
_SHORT = 30  # words; with fewer, many texts have none that tells their topic
_WORDS_ENCODED = 100  # of a text, about
_MOST_ENCODED = 2_000_000  # words, which take some minutes


@parameters
class TextClusterer(TextEstimator):
    """Overlapping topics of texts in any language: OKM on vectors from χ-Sim's word similarities.

    Parameters
    ----------
    n_clusters : the number of groups. None chooses it from the data, between 2 and 40.
    encoder : a sentence encoder to add, as for `TextClassifier`. "auto" takes none if it would have
        to read over two million words.
    stopwords : what to leave out of the texts: a language such as "french", a list of words,
        or "none". By default, the function words of the languages found in the texts.
    similarity : χ-Sim's share of a document's vector. LSA has the rest.
    spelling : the weight of runs of four characters, against that of the words.
    lead : the extra weight of a document's first words.
    encoder_weight : the weight of the encoder's vector, against that of the words'. It counts
        double for short texts.
    dimensions : of χ-Sim's and of LSA's vectors, if there are three times as many documents.
    overlap_penalty : as in `OverlappingKMeans`.
    min_strength : the score needed to join a further group, as a share of its documents' median.
    random_state : seeds the samples and the starts.
    classes : topics to keep under their names: a list, or a dict from each name to a description.
        The other groups are found in the rest, and `n_clusters` counts both kinds.
    depth : the most levels of topics. 1 finds no sub-topics.

    Attributes
    ----------
    memberships_ : documents × groups, bool, the largest group first. A text without known words
        is in none.
    strengths_ : documents × groups, from 0 to 1, and 0 outside the document's groups.
    names_, telling_words_ : each group's name, and the longer list that it is the start of.
    subgroups_ : for each document, its narrowest topic in each of its groups, such as "3.2".
    topic_words_ : the telling words of every group and sub-topic, by such numbers.
    absent_classes_ : those of `classes` that are left out, since no text has any of their words.
    placeholders_ : the repeated texts, such as "No comment", that are in no group.
    embedding_ : documents × dimensions.
    choice_ : without `n_clusters`, the `modularity` of each number tried, the `best` and `rivals`.
        The fit starts from `best` groups, and drops any that ends up as no document's first choice.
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

    _format = CLUSTERER_FORMAT

    def fit(self, X: Iterable[str], y: None = None) -> Self:
        """Find the groups of strings or an `Archive`.

        The texts' order changes nothing, and a repeated one counts once.
        """
        check_parameters(self)
        rng = np.random.default_rng(random_state_of(self.random_state).randint(2**31))
        archive = Archive.of(X)
        self._require_documents(len(archive))
        rows, copy_of = np.unique(archive.rows, return_inverse=True)

        descriptions = described(self.classes, fewest=1) if self.classes else {}
        class_texts = {str(name): class_text(name, x) for name, x in descriptions.items()}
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
        are_vague = encoder is None and bool(np.median(lengths) < _SHORT)
        coefficients = self._find_groups(vectors, list(kept.values()), rng, are_vague)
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
        """The vector of each named class that has one."""
        texts = list(class_texts.values())
        vectors = dict(zip(class_texts, space.place(texts), strict=True)) if texts else {}
        self.absent_classes_ = [name for name, vector in vectors.items() if not vector.any()]
        return {name: vector for name, vector in vectors.items() if vector.any()}

    def _find_groups(
        self, vectors: Array, classes: list[Array], rng: np.random.Generator, are_vague: bool
    ) -> Array:
        """Coefficients from a document's vector to each group's score, the classes' first."""
        self.choice_ = None if self.n_clusters or classes else choose_number(vectors, rng)
        _log.info("Finding groups")
        if classes:
            return with_classes(vectors, np.array(classes), self.n_clusters, rng)
        n_groups = self.choice_.best if self.choice_ else self.n_clusters or 1
        return agreed_groups(vectors, n_groups, rng, are_vague)

    def _find_subtopics(self, vectors: Array, in_groups: Labels, rng: np.random.Generator) -> Tree:
        """They are named later, with the groups."""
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
        if wanted > MOST_GROUPS:
            raise ValueError(f"more clusters ({wanted:,}) than the limit, {MOST_GROUPS}")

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
        """The vectors of those rows that share a word with another text."""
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
        """The memberships of the texts."""
        return self.fit(X).memberships_

    def predict(self, X: Iterable[str]) -> Array:
        """The memberships of new texts."""
        return self.transform(X) > 0

    def transform(self, X: Iterable[str]) -> Array:
        """The strengths of new texts."""
        self._require_fitted()
        return self.model_.strengths(X)


def _why_no_encoder(lengths: Array) -> str | None:
    if lengths.clip(max=_WORDS_ENCODED).sum() > _MOST_ENCODED:
        return "so many words would take long. To use one all the same, name it with --encoder"
    return None
