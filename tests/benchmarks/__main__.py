"""`make bench`: every speed figure from one run. Name sections to run only those."""

import sys

from chisim_cli.experiment.provenance import hardware
from tests.benchmarks.sections import SECTIONS

print(f"{hardware()}\n\n| measurement | times | result | target | met |\n|---|---|---|---|---|")
for name in sys.argv[1:] or SECTIONS:
    for row in SECTIONS[name]():
        print(f"| {' | '.join(row)} |", flush=True)
