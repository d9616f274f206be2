"""The task of estimating the classes' shares, with intervals."""

from collections.abc import Collection, Iterator
from functools import partial

import numpy as np

from chisim_cli.experiments.protocols.coverage import archive_scores, batch_scores
from chisim_cli.experiments.protocols.fitting import (
    Trial,
    timed,
)
from chisim_cli.experiments.protocols.replay import Replay
from chisim_cli.experiments.protocols.splits import hold_out_once
from chisim_cli.experiments.protocols.tasks.classification import Classification
from chisim_cli.experiments.protocols.tasks.task import Design, Outcome, Variants
from chisim_cli.experiments.registry import method_of
from chisim_cli.experiments.results.schema import Settings
from chisim_cli.features.archive import Archive
from chisim_cli.files.documents.draws import CHOSEN, RANDOM, RANDOM_EVERY
from chisim_cli.label_matrices import one_hot


class Counting(Classification):
    """The training part is an archive, of which `protocol.labels` get labels as `label` asks."""

    has_best_method = False

    def evaluate(self, trial: Trial, variants: Variants) -> Iterator[Outcome]:
        split = trial.split
        if split.budget is None or not method_of(trial.spec).reads_archive:
            raise ValueError("counting needs protocol.labels, and the algorithm chisim_text")
        is_chosen = trial.spec.get("labelling", "random") != "random"
        n_random = split.budget // RANDOM_EVERY if is_chosen else split.budget
        replay = Replay(trial, train=lambda so_far: self.train(so_far).pipeline)
        known = replay.with_budget(split.budget, n_random)
        asked, unlabelled = known.split.train, known.split.spare
        targets = np.array(split.classes)[known.split.train_labels.argmax(axis=1)]
        drawn = np.where(np.arange(len(asked)) < n_random, RANDOM, CHOSEN)
        learn = partial(
            known.build({}).method.fit, unlabelled=known.documents[unlabelled], drawn=drawn
        )
        classifier, seconds = timed(learn, known.documents[asked], targets)

        model = classifier.model_
        columns = [split.classes.index(name) for name in model.classes]  # those that it has met
        archive = Archive.of(known.documents[np.arange(len(split.train))])
        truth = split.train_labels[:, columns]
        scores = archive_scores(model, archive, truth, asked[:n_random], unlabelled)
        new = model.decisions(trial.documents[split.test])
        rng = np.random.default_rng(split.random_state)
        true_classes = split.test_labels.argmax(axis=1)
        scores |= batch_scores(model, new, split.test_labels[:, columns], true_classes, rng)
        given = one_hot(np.array(columns)[new.chosen.argmax(axis=1)], len(split.classes))
        yield Outcome(scores, {"fit_seconds": seconds}, given)

    def columns(self, recorded: Collection[str], metric: str) -> list[str]:
        return list(self.metrics)

    def design(self, config: Settings) -> Design:
        notes = [
            "Each trial draws its labels anew from one archive, and fits a model; with a strategy,"
            f" one label in {RANDOM_EVERY} is still random. Coverage is the share of 95% intervals"
            " that hold the truth, over the classes that have labels. relative_width is against"
            " the random labels' own interval. overconfidence is the mean confidence less the"
            " accuracy, on the archive's unlabelled rows. A trial has four new batches of 500,"
            " three of them with the classes' shares shifted at random; their errors are means"
            " over the classes, and counting_error is that of counting the model's labels."
        ]
        return Design("trials", "paired t-test", "More runs would do better.", notes)


COUNTING = Counting(
    name="counting",
    family="classification",
    comparison="text",
    metrics=(
        *("archive_coverage", "relative_width", "accuracy_coverage", "overconfidence"),
        *("batch_coverage", "batch_width", "batch_error", "counting_error"),
    ),
    preprocessing={},
    splits=("random",),
    divide=hold_out_once,
    single_label=True,
    in_percent=True,
)
