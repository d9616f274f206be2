"""Each test document's true and predicted labels, as rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from chisim_cli.arrays import Array
from chisim_cli.experiments.protocols.splits import Split


@dataclass(frozen=True)
class Predictions:
    """Of one point of an experiment."""

    at: dict[str, str]
    names: Sequence[str]  # of the pool's documents
    splits: list[Split]
    predicted: dict[str, list[Array]]  # by method and run: documents × classes or clusters

    def rows(self) -> Iterator[dict[str, Any]]:
        for id, runs in self.predicted.items():
            for run, (split, found) in enumerate(zip(self.splits, runs, strict=True), start=1):
                if len(split.test):
                    rows = split.test
                    truth = split.test_labels
                    given = split.classes
                else:
                    rows = split.train
                    truth = split.train_labels
                    given = [str(number + 1) for number in range(found.shape[1])]
                for row, true, own in zip(rows, truth, found, strict=True):
                    yield self.at | {
                        "run": run,
                        "method": id,
                        "document": self.names[row],
                        "true": ";".join(split.classes[i] for i in true.nonzero()[0]),
                        "predicted": ";".join(given[i] for i in own.nonzero()[0]),
                    }
