"""The tables that report an evaluation, for `train` and `evaluate` and for the page of scores."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, zip_longest
from typing import NamedTuple

from chisim_cli.analysis.acceptance import fewest_to_promise
from chisim_cli.analysis.intervals import Score
from chisim_cli.analysis.scores import (
    RANKING_METRICS,
    SCORES_OF_COUNTS,
    class_scores,
    label_scores,
    ranking_scores,
)
from chisim_cli.analysis.significance import ALPHA, compare_on_documents, holm
from chisim_cli.base.errors import listed
from chisim_cli.base.strings import excerpt
from chisim_cli.files.writers.table import Table, plain_table
from chisim_cli.jobs.evaluation import NO_CLASS, Evaluation
from chisim_cli.jobs.train import ClassSummary, agreement_note

NO_CLASS_NAME = "(no label)"
_PRECISIONS = (0.90, 0.95, 0.99)  # the rows of the table of what can be accepted unread
_MAIN_CLASSES = 10  # classes shown without --details
_CONFUSIONS = 8  # pairs of confused classes shown
_CHANGED = 10  # rows shown on which the models differ
_EXCERPT = 60  # characters shown of a document
_WORDS_WIDTH = 36  # characters in a line of a class's strongest words


class PairedTest(NamedTuple):
    verdicts: list[str]  # a sentence for each pair of models
    table: Table


def evaluation_tables(evaluation: Evaluation, details: bool) -> list[Table]:
    """Return the report for a terminal. Without `details`, it has only the worst classes."""
    tables = [rare_table(evaluation, details), overall_table(evaluation), ranking_table(evaluation)]
    for model in evaluation.models:
        of_model = f": {model}" if len(evaluation.models) > 1 else ""
        own = [
            class_table(evaluation, model, details),
            mistakes_table(evaluation, model, details),
            confusion_table(evaluation, model, with_examples=True),
            acceptable_table(evaluation, model),
        ]
        tables += [replace(table, title=table.title + of_model) for table in own]
    if len(evaluation.models) > 1:
        verdicts, paired = paired_test(evaluation)
        tables += [replace(paired, notes=verdicts + paired.notes), _changed_table(evaluation)]
    return [table for table in tables if table.rows]


def _percent(value: float, sign: str = "") -> str:
    return f"{100 * value:{sign}z.1f}"


def rare_table(evaluation: Evaluation, details: bool = True) -> Table:
    """Return how well each method finds the rare classes, if one class has most documents."""
    sizes = (evaluation.totals or evaluation).truth.sum(axis=0)
    if evaluation.totals:
        sizes = evaluation.totals.weights @ evaluation.totals.truth
    rare = sorted(evaluation.rare, key=lambda column: -sizes[column])
    shown = rare if details else rare[:_MAIN_CLASSES]
    scores = {name: class_scores(*evaluation.counts(name)) for name in evaluation.main_methods}
    rows = [
        [evaluation.classes[x], name, f"{sizes[x]:,.0f}", *(_percent(score[x]) for score in own)]
        for x in shown
        for name, own in scores.items()
    ]
    notes = [
        f"One class has most documents, so the {evaluation.metric} says little about these."
        " Precision is the share of the documents given a class that have it. Recall is the share"
        " of its documents that are found."
    ]
    if len(shown) < len(rare):
        notes.append(f"These are the {len(shown)} largest of {len(rare):,}. --details shows all.")
    header = ["class", "method", "documents", "precision", "recall", "f1"]
    return plain_table("The rare classes", header, rows, *notes)


def overall_table(evaluation: Evaluation) -> Table:
    """Return the main score of each model and baseline, with its interval."""
    rows = []
    for name in evaluation.models | evaluation.baselines:
        score, low, high = map(_percent, evaluation.score(name)[:3])
        macro_f1 = float(SCORES_OF_COUNTS["macro_f1"](*evaluation.counts(name)))
        rows.append([name, score, _percent(macro_f1), f"{low} to {high}"])
    header = ["method", evaluation.metric, "macro_f1", f"95% interval of {evaluation.metric}"]
    notes = [f"In percent, on {evaluation.source}", *evaluation.notes]
    if any(answered.held_out_share for answered in evaluation.models.values()):
        notes.append(
            "The upper end is raised, as the final model learns from the held-out texts too."
        )
    return plain_table("What to expect", header, rows, *notes)


def ranking_table(evaluation: Evaluation) -> Table:
    """Return the scores of the ranked labels. It is empty unless documents have several labels."""
    rows = [
        [name, *map(_percent, ranking_scores(evaluation.truth, answered.ranking).values())]
        for name, answered in (evaluation.models | evaluation.baselines).items()
        if evaluation.multilabel and answered.ranking is not None
    ]
    how = (
        "The share of a document's best 1, 3 and 5 labels that are right, as --top ranks them."
        " nDCG scores the order of the best five, and is 100 if the right ones come first."
    )
    return plain_table("Ranked labels", ["method", *RANKING_METRICS], rows, how)


def class_table(evaluation: Evaluation, model: str, details: bool = True) -> Table:
    """Return each tested class's scores, the worst F1 first."""
    rows = [
        [name, f"{size:,}", *map(_percent, scores)]
        for name, size, *scores in evaluation.class_rows(model)
    ]
    header = ["class", "documents", "precision", "recall", "f1"]
    notes = []
    if not details and len(rows) > _MAIN_CLASSES:
        notes.append(f"These are {_MAIN_CLASSES} of {len(rows):,} classes. --details shows all.")
        rows = rows[:_MAIN_CLASSES]
    if untested := evaluation.untested_classes:
        notes.append(f"No test document has {listed(untested, 10)}, so macro_f1 leaves them out.")
    return plain_table("By class, the worst first", header, rows, *notes)


def mistakes_table(evaluation: Evaluation, model: str, details: bool = True) -> Table:
    """Return the labels missed and added. It is empty unless documents have several labels."""
    rows = [
        [evaluation.classes[position], f"{n_missed:,}", f"{n_added:,}"]
        for position, n_missed, n_added in evaluation.mistakes_by_class(model)
        if evaluation.multilabel and (n_missed or n_added)
    ]
    notes = [
        "A label is missed if a document has it but was not given it, and added if it was given"
        " to a document that does not have it."
    ]
    if not details and len(rows) > _MAIN_CLASSES:
        notes.append(f"These are {_MAIN_CLASSES} of {len(rows):,} classes. --details shows all.")
        rows = rows[:_MAIN_CLASSES]
    header = ["class", "labels missed", "labels added"]
    return plain_table("The classes with the most mistakes", header, rows, *notes)


def confusion_table(evaluation: Evaluation, model: str, with_examples: bool) -> Table:
    """Return the pairs of classes of which one was most often taken for the other."""
    confusions = evaluation.confusions(model)
    names = dict(enumerate(evaluation.classes)) | {NO_CLASS: NO_CLASS_NAME}
    header = ["true", "taken for", "documents"]
    mistakes = [(true, given) for true, given in confusions if true != given]
    if evaluation.multilabel:
        header = ["label missed", "label added", "documents"]
        mistakes = [pair for pair in mistakes if NO_CLASS not in pair]  # see `mistakes_table`
    mistakes.sort(key=lambda pair: (-len(confusions[pair]), pair))
    rows = []
    for true, given in mistakes[:_CONFUSIONS]:
        documents = confusions[true, given]
        row = [names[true], names[given], f"{len(documents):,}"]
        if with_examples:
            example = evaluation.documents[documents[0]]
            [text] = evaluation.passages.cut([example.as_shown]).texts
            row.append(f"{example.name}: {excerpt(text.strip() or example.as_shown, _EXCERPT)}")
        rows.append(row)
    if with_examples:
        header.append("example")
    return plain_table("Commonest confusions", header, rows)


def acceptable_table(evaluation: Evaluation, model: str) -> Table:
    """Return, for each precision, the confidence from which labels need no review."""
    rows = []
    shortfalls = []
    has_confidence = evaluation.models[model].confidence is not None
    for precision in _PRECISIONS if has_confidence else ():
        least, n_accepted, n_tested, n_missed, n_rare = evaluation.acceptable(model, precision)
        fewest = fewest_to_promise(precision)
        if least is not None:
            cells = [
                _percent(n_accepted / n_tested),
                f"{least:g}",
                f"{n_accepted:,} of {n_tested:,}",
            ]
        elif n_tested < fewest:
            cells = [_percent(0), "", "too few labels"]
            shortfalls.append(
                f"Promising {precision:.0%} takes at least {fewest} held-out documents"
                " without a mistake."
            )
        else:
            cells = [_percent(0), "", "even the surest have too many mistakes"]
        if evaluation.rare:
            cells.append("" if least is None else f"{n_missed:,} of {n_rare:,}")
        rows.append([f"{precision:.0%}", *cells])
    notes = [
        "If you accept every label whose confidence reaches --min-confidence, the share of them"
        " that is right will be at least the precision. Each of these promises holds with 95%"
        " certainty, for new documents like these.",
        *shortfalls,
    ]
    is_by_heart = evaluation.models[model].is_by_heart
    if is_by_heart is not None and is_by_heart.any():
        notes.append(f"Texts that it may have learned from are left out: {is_by_heart.sum():,}.")
    header = ["precision", "share of documents", "--min-confidence", "documents"]
    if evaluation.rare:
        header.append("rare ones let through")
        notes.insert(
            1,
            "The rare ones let through are documents of a rare class that would be accepted without"
            " their class, so that nobody would find them. The precision does not limit that.",
        )
    return plain_table("What can be accepted unread", header, rows, *notes)


def paired_test(evaluation: Evaluation) -> PairedTest:
    """Test for each pair of models whether one is better.

    It uses only the documents that no model was trained on, or the model that knew them would win.
    """
    kept = evaluation.new_to_all
    pairs = list(combinations(evaluation.models, 2))
    if not len(kept):
        verdict = "none: these texts were trained on, so test on others"
        untested = [(*pair, verdict) for pair in pairs]
        return PairedTest([], plain_table("Paired test", ["first", "second", "verdict"], untested))

    metric = evaluation.metric
    truth = evaluation.truth[kept]
    given = {name: answered.given[kept] for name, answered in evaluation.models.items()}
    tests = compare_on_documents(metric, truth, {name: [own] for name, own in given.items()})
    scores = {name: label_scores(truth, own, [metric])[metric] for name, own in given.items()}
    rows = []
    verdicts = []
    for (a, b), p in zip(pairs, holm([tests.p_values[a][b] for a, b in pairs]), strict=True):
        first, second = ((given[name] == truth).all(axis=1) for name in (a, b))
        counts = (first & ~second).sum(), (second & ~first).sum()
        low, high = (_percent(end, "+") for end in tests.intervals[a][b])
        difference = _percent(scores[a] - scores[b], "+")
        if p < ALPHA:
            worse, better = sorted((a, b), key=scores.__getitem__)
            verdicts.append(f"{better} is better than {worse}.")
        else:
            verdicts.append(f"These documents do not show whether {a} or {b} is better.")
        p_value = f"{p:.2g}, {'significant' if p < ALPHA else 'not significant'}"
        rows.append([a, b, *counts, f"{difference} ({low} to {high})", p_value])
    header = ["first", "second", "only first right", "only second right", "difference", "p"]
    how = f"The first model's {metric} minus the second's, with its 95% interval; {tests.name}"
    notes = [how + (", with Holm's correction." if len(pairs) > 1 else ".")]
    if evaluation.multilabel:
        notes.append("A model is right only if it gives all of a document's labels and no other.")
    if n_known := len(evaluation.documents) - len(kept):
        notes.insert(
            0, f"On {len(kept):,} documents: a model was trained on the other {n_known:,}."
        )
    return PairedTest(verdicts, plain_table("Paired test", header, rows, *notes))


def _changed_table(evaluation: Evaluation) -> Table:
    changed = evaluation.changed_rows()
    rows = [[*cells, excerpt(text, _EXCERPT)] for *cells, text in changed.rows]
    notes = []
    if len(rows) > _CHANGED:
        notes.append(f"The first {_CHANGED} of {len(rows):,}. --changes FILE writes them all.")
    return plain_table("Rows that changed", changed.header, rows[:_CHANGED], *notes)


def class_overview_table(
    classes: list[ClassSummary], is_tested: bool, agreement: Score | None
) -> Table:
    """Return what the model put in each class, with a row for each typical document."""
    rows: list[Sequence[str]] = []
    for summary in classes:
        texts = [excerpt(text, _EXCERPT) for text in summary.typical]
        word_lines = textwrap.wrap(", ".join(summary.words), _WORDS_WIDTH)
        columns = [summary.name], [f"{summary.size:,}"], word_lines, texts
        rows += zip_longest(*columns, fillvalue="")
    notes = [
        "Check that each class has the documents that you mean. If not, add a description to the"
        " classes file. Use the words above that fit the class, and others that its documents use."
    ]
    if agreement:
        notes = [
            agreement_note(agreement),
            "To measure and correct it, give `chisim label` the same flags.",
        ]
    if is_tested:
        unlabelled = listed((x.name for x in classes if not x.n_labelled), 5)
        notes.insert(0, f"The accuracy is unknown for the classes without labels: {unlabelled}.")
    else:
        notes.insert(0, "Without held-out labels, the model cannot know its accuracy.")
    if not any(summary.n_labelled for summary in classes):
        notes.insert(-1, "Its confidence is uncalibrated.")
    header = ["class", "documents", "strongest words", "typical documents"]
    return plain_table("What the model made of the classes", header, rows, *notes)
