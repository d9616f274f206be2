"""Read an archive that holds a random labelled sample, and predict its other documents.

This is what `count` without a model and `regress` start from.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from chisim_cli.base.arrays import Labels, Rows, alphabetical, label_matrix
from chisim_cli.base.errors import ChisimError
from chisim_cli.base.terminal import note
from chisim_cli.classifier.cross_fitting import CrossFitted, cross_fitted, encoder_for, kernel_of
from chisim_cli.classifier.given_guesses import GivenGuesses, standardised_ranks
from chisim_cli.features.archive import Archive
from chisim_cli.features.encoders.choice import AUTO
from chisim_cli.files.documents.dataset import require_few_classes
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.document_file import DocumentFile, with_merged_labels
from chisim_cli.files.documents.draws import RANDOM
from chisim_cli.files.documents.guesses import confidences_of, with_matched_guesses
from chisim_cli.files.documents.labels import merge_spellings
from chisim_cli.files.readers.frames import Source
from chisim_cli.jobs.methods_paragraph import encoder_text, joined_with_and
from chisim_cli.jobs.reading import Reading, print_notes


@dataclass(frozen=True, kw_only=True)
class Predicting:
    """The flags that say where the sample is, and how to predict the other documents."""

    random_sample: bool = False
    encoder: str | None = None  # None stands for `auto`
    keep_boilerplate: bool = False


def open_sampled(
    source: Source, reading: Reading, random_sample: bool, group_column: str | None = None
) -> DocumentFile:
    columns = replace(
        reading.columns(labelled=True),
        labels_optional=True,  # so that a file without any is told how to get a sample
        random_sample=random_sample,
        group_column=(str(group_column),) if group_column else (),
    )
    return DocumentFile(source, columns)


class SampledArchive:
    """The documents that have a text, with the classes of their labels."""

    def __init__(self, file: DocumentFile) -> None:
        self.name = file.path.name
        self._file = file
        read = file.all()
        documents, notes = with_merged_labels(read, file)
        print_notes(file.path, notes)
        file.require_intact_sample()
        self.is_fully_labelled = all(document.is_labelled for document in documents)
        # Without chances, nothing shows whether the rows of a sample are all that there were.
        is_drawn = [document.drawn == RANDOM for document in documents]
        self.is_sample_alone = (
            self.is_fully_labelled and any(is_drawn) and not any(x.chance for x in documents)
        )
        if self.is_sample_alone:
            note(
                f"{self.name} has no unlabelled rows, so its {sum(is_drawn):,} random ones are"
                " taken for a plain sample of a larger archive. Giving that whole archive would"
                " narrow the intervals"
            )
            documents = [replace(x, chance=1.0) for x in compress(documents, is_drawn)]
        elif self.is_fully_labelled:
            # Nothing is predicted, so a labelled row counts even if it has no text.
            documents = self._as_census(merge_spellings([x for x in read if x.is_labelled])[0])
        elif not any(x.drawn == RANDOM and x.is_labelled for x in documents):
            raise ChisimError(self._how_to_draw(any(x.is_labelled for x in documents)))
        self.documents = documents
        self.has_chances = any(document.chance for document in documents)

        labelled = [document for document in documents if document.is_labelled]
        self.classes = alphabetical(label for document in labelled for label in document.labels)
        self.multilabel = any(len(document.labels) != 1 for document in labelled)
        for name in self.classes:
            if ";" in name and any(part.strip() in self.classes for part in name.split(";")):
                raise ChisimError(
                    f"{self.name}: {name!r} looks like several labels. Give --label-separator ';'"
                )
        require_few_classes(len(self.classes), labelled, self.name)
        if len(self.classes) < (1 if self.multilabel else 2):
            raise ChisimError(
                f"{self.name}: all {len(labelled):,} labelled documents have the same label."
                " Label more, until there are two classes to tell apart"
            )
        self._guesses = self._read_guesses() if file.columns.guess_column else None

    @cached_property
    def labels(self) -> Labels:
        """Documents × classes. An unlabelled document has none."""
        return label_matrix([document.labels for document in self.documents], self.classes)

    @cached_property
    def labelled(self) -> Rows:
        return np.flatnonzero([document.is_labelled for document in self.documents])

    def predict(self, asked: Predicting) -> tuple[CrossFitted, str]:
        """Return the predictions for all documents, and a sentence on how they were made."""
        if self.is_fully_labelled:
            return CrossFitted(self.labels.astype(np.float32), dependence=0.0), ""
        texts = Archive([x.text for x in self.documents]).for_learning(asked.keep_boilerplate)
        encoder = encoder_for(texts.distinct, asked.encoder or AUTO)
        predictions = cross_fitted(
            kernel_of(texts.distinct, encoder),
            texts.rows,
            self.labelled,
            self.labels[self.labelled],
            self._guesses,
            self.multilabel,
        )
        sources = ["its words", *([encoder_text(encoder)] if encoder else [])]
        if self._guesses:
            sources.append("a guess [name its source, such as the LLM and its prompt]")
        sentence = (
            f"Each document's class was predicted from {joined_with_and(sources)}. The predictions"
            " were cross-fitted, so that none had seen its own document's label."
        )
        return predictions, sentence

    def _as_census(self, documents: list[Document]) -> list[Document]:
        """Mark every document as sure to be drawn."""
        note(
            "Every document has a label, and all are taken to be right. If a model or an LLM gave"
            " them, its mistakes bias these figures. In that case label a random sample with"
            " `chisim label`, and name the model's column with --guess-column"
        )
        return [replace(document, drawn=RANDOM, chance=1.0) for document in documents]

    def _how_to_draw(self, has_labels: bool) -> str:
        advice = (
            f"{self.name} holds no random labelled sample, without which the mistakes of a"
            " prediction cannot be corrected. Draw and label one with"
            " `chisim label FILE --out labelled.csv`, and give labelled.csv here"
        )
        if has_labels:
            advice += ". If you drew the labelled rows at random yourself, give --random-sample"
        return advice

    def _read_guesses(self) -> GivenGuesses:
        matched, notes = with_matched_guesses(
            self.documents,
            self.classes,
            multilabel=self.multilabel,
            separator=self._file.columns.label_separator,
            source=self.name,
        )
        print_notes(self._file.path, notes)
        guessed = label_matrix([document.guess for document in matched], self.classes)
        return GivenGuesses(guessed, standardised_ranks(confidences_of(matched)))
