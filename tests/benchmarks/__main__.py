"""`make benchmark`: figures of speed and trust, from one run.

Name sections to run only those. One that takes a size gets it after a colon: `boilerplate:100`.
test_tiny.py runs each section that is listed here, at the sizes in sizes.py.
"""

import os
import sys

from chisim_cli.experiments.runner.provenance import hardware
from tests.benchmarks import answers, documents, messy, papers, quality, sampled, student

SECTIONS = {
    section.__name__: section
    for section in (
        *(papers.fit, papers.scale, papers.kernel, papers.kokm, papers.run),
        *(documents.classify, documents.train, documents.predict, documents.many_labels),
        *(documents.first_train, documents.names, documents.labelling),
        *(documents.cluster, documents.topic_page, documents.growth),
        *(answers.ranking, answers.none, answers.shares, quality.leaves),
        *(quality.calibration, quality.audit, quality.novelty, quality.number),
        *(documents.encoder, documents.streaming, quality.drift),
        *(student.student, student.large_archive),
        *(messy.boilerplate, messy.long_texts, messy.small_classes),
        sampled.regress,
    )
}

if __name__ == "__main__":
    os.environ["CHISIM_ENCODER"] = "none"  # a section that wants one names it
    print(f"{hardware()}\n\n| measurement | times | result | target | met |\n|---|---|---|---|---|")
    for argument in sys.argv[1:] or SECTIONS:
        name, *size = argument.split(":")
        for row in SECTIONS[name](*map(int, size)):
            print(f"| {' | '.join(row)} |", flush=True)
