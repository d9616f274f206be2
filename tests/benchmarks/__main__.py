"""`make benchmark`: figures of speed and trust, from one run. Name sections to run only those."""

import sys

from chisim_cli.experiment.provenance import hardware
from tests.benchmarks import documents, papers, quality

SECTIONS = {
    section.__name__: section
    for section in (
        *(papers.fit, papers.scale, papers.kernel, papers.kokm, papers.run),
        *(documents.classify, documents.train, documents.predict, documents.many_labels),
        *(documents.names, documents.cluster, documents.growth),
        *(quality.calibration, quality.audit, quality.novelty, quality.number, quality.encoder),
    )
}
print(f"{hardware()}\n\n| measurement | times | result | target | met |\n|---|---|---|---|---|")
for name in sys.argv[1:] or SECTIONS:
    for row in SECTIONS[name]():
        print(f"| {' | '.join(row)} |", flush=True)
