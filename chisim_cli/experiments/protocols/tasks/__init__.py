"""The tasks that a config's `task` can name."""

from collections.abc import Mapping

from chisim_cli.experiments.protocols.tasks.classification import CLASSIFICATION, MULTILABEL
from chisim_cli.experiments.protocols.tasks.clustering import CLUSTERING
from chisim_cli.experiments.protocols.tasks.counting import COUNTING
from chisim_cli.experiments.protocols.tasks.inference import INFERENCE
from chisim_cli.experiments.protocols.tasks.task import Task

TASKS: Mapping[str, Task] = {
    task.name: task for task in (CLASSIFICATION, MULTILABEL, CLUSTERING, COUNTING, INFERENCE)
}
