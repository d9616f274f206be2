"""A job on a user's documents loads nothing of the experiments."""

import subprocess
import sys

import pytest

from tests.helpers import EXAMPLE

JOBS = """
import sys, chisim_cli

data = sys.argv[1]
chisim_cli.train(data, "m", seed=1, settings={"methods.chisim-text.C": 1, "dataset.per_class": 9})
chisim_cli.predict("m", ["flour and butter"])
chisim_cli.cluster(data, 4, stopwords="english")
chisim_cli.classify(data, data), chisim_cli.audit(data), chisim_cli.count("m", data)
chisim_cli.evaluate("m", data), chisim_cli.label(data, next=1), chisim_cli.similar(data, "oven")
print(*sys.modules)
"""


@pytest.mark.slow
def test_no_module_of_the_experiments_or_the_papers_is_loaded():
    call = [sys.executable, "-c", JOBS, EXAMPLE]
    loaded = subprocess.run(call, capture_output=True, text=True, check=True).stdout.split()
    assert "chisim_cli.jobs.train" in loaded
    assert [
        x for x in loaded if x.startswith(("chisim_cli.experiments", "chisim_cli.papers"))
    ] == []
