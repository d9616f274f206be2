"""The public corpora: where they are published, and what a correct reader finds in them."""

import gzip
import io
import math
import tarfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from chisim_cli.base.errors import ChisimError
from chisim_cli.experiments.corpora.readers import (
    Members,
    Parsed,
    read_banking77,
    read_emotions,
    read_lingspam,
    read_modapte,
    read_newsgroups,
    read_ohsumed,
    read_politeness,
    read_reuters,
    read_sib200,
)
from chisim_cli.files.documents.document import Document

# The published SHA-256 of three archives.
_BYDATE = "8f1b2514ca22a5ade8fbb9cfa5727df95fa587f4c87b786e15c759fa66d95610"
_19997 = "ab7bbf82b7831f7dbb1a09d9312f66fa78565c8de25526999b0d66f69d37e414"
_REUTERS = "3bae43c9b14e387f76a61b6d82bf98a4fb5d3ef99ef7e7075ff2ccbcf59f9d30"
_SIB200 = "eng_Latn deu_Latn spa_Latn rus_Cyrl arb_Arab hin_Deva zho_Hans tha_Thai swh_Latn"


@dataclass(frozen=True)
class Corpus:
    name: str
    archive: str  # or a folder, for a corpus that is published as loose files
    reader: Callable[[Members], Parsed]
    counts: dict[str, int]  # what the reader must count in a whole and correct copy
    addresses: dict[str, str | None]  # in order, each with its file's published SHA-256, if any
    has_guesses: bool = False  # whether its documents come with an LLM's labels
    has_traits: bool = False  # whether their `others` are two traits to regress on

    @property
    def has_test_part(self) -> bool:
        return any("test" in what for what in self.counts)

    def read(self, path: Path) -> list[Document]:
        """Return the documents of an archive or folder. Raise ChisimError if a count is wrong."""
        try:
            documents, counts = self.reader(_files_in(path) if path.is_dir() else _members(path))
        except (OSError, EOFError, tarfile.TarError, zlib.error) as error:
            raise ChisimError(f"not a whole .tar.gz archive ({error})") from error
        for what, expected in self.counts.items():
            found = counts.get(what, 0)
            if found != expected:
                raise ChisimError(f"wrong count of {what}: {found:,} instead of {expected:,}")
        return documents


_ALL = [
    Corpus(
        "20ng-bydate",
        "20news-bydate.tar.gz",
        read_newsgroups,
        {"messages": 18_846, "test messages": 7_532, "groups": 20},
        {
            "https://ndownloader.figshare.com/files/5975967": _BYDATE,
            "http://qwone.com/~jason/20Newsgroups/20news-bydate.tar.gz": None,
            "http://people.csail.mit.edu/jrennie/20Newsgroups/20news-bydate.tar.gz": None,
        },
    ),
    Corpus(
        "20ng-19997",
        "20_newsgroups.tar.gz",
        read_newsgroups,
        {"messages": 19_997, "groups": 20},
        {
            "https://people.csail.mit.edu/jrennie/20Newsgroups/20news-19997.tar.gz": _19997,
            "http://qwone.com/~jason/20Newsgroups/20news-19997.tar.gz": _19997,
            "http://kdd.ics.uci.edu/databases/20newsgroups/20_newsgroups.tar.gz": None,
        },
    ),
    Corpus(
        "reuters21578",
        "reuters21578.tar.gz",
        read_reuters,
        {
            "stories": 21_578,
            "with a body": 19_043,
            "brief": 1_798,
            "unprocessed": 737,
            "ModApte training": 9_603,
            "ModApte test": 3_299,
        },
        {
            "https://kdd.ics.uci.edu/databases/reuters21578/reuters21578.tar.gz": _REUTERS,
            "http://www.daviddlewis.com/resources/testcollections/reuters21578/reuters21578.tar.gz": None,  # noqa: E501
        },
    ),
    Corpus(
        "lingspam",
        "lingspam_public.tar.gz",
        read_lingspam,
        {"messages": 2_893, "spam": 481},
        {
            "http://www.aueb.gr/users/ion/data/lingspam_public.tar.gz": None,
            "http://nlp.cs.aueb.gr/software_and_datasets/lingspam_public.tar.gz": None,
            "https://github.com/oreilly-japan/ml-security-jp/raw/master/ch02/lingspam_public.tar.gz": None,  # noqa: E501
        },
    ),
    Corpus(
        "ohsumed",
        "ohsumed-first-20000-docs.tar.gz",
        read_ohsumed,
        {
            "files": 23_166,
            "abstracts": 13_929,
            "test": 7_643,
            "with several labels": 6_529,
            "categories": 23,
        },
        {
            "http://disi.unitn.it/moschitti/corpora/ohsumed-first-20000-docs.tar.gz": None,
            "http://disi.unitn.eu/moschitti/corpora/ohsumed-first-20000-docs.tar.gz": None,
        },
    ),
    Corpus(
        "banking77",
        "banking77",
        read_banking77,
        {"questions": 13_083, "test": 3_080, "intents": 77},
        addresses={},
    ),
    Corpus(
        "emotions",
        "tweeteval/emotion",
        read_emotions,
        {"tweets": 4_678, "test": 1_421, "emotions": 4},
        addresses={},
    ),
    Corpus(
        "politeness",
        "politeness",
        read_politeness,
        {"requests": 5_480, "polite": 2_740, "guessed polite": 4_030},
        addresses={},
        has_guesses=True,
        has_traits=True,
    ),
    *(
        Corpus(
            f"sib200-{language[:3]}",
            f"sib200/{language}",
            read_sib200,
            {"sentences": 905, "test": 204, "topics": 7},
            addresses={},
        )
        for language in _SIB200.split()
    ),
]
CORPORA = {corpus.name: corpus for corpus in _ALL}
# The field's benchmarks read Reuters' archive in two more ways.
CORPORA |= {
    name: replace(
        CORPORA["reuters21578"],
        name=name,
        reader=partial(read_modapte, most_topics=most_topics),
        counts={"stories": 21_578, "train part": train, "test part": test, "topics": topics},
    )
    for name, most_topics, train, test, topics in [
        ("reuters-modapte", math.inf, 7_770, 3_019, 90),
        ("reuters-r52", 1, 6_532, 2_568, 52),
    ]
}


def _members(archive: Path) -> Members:
    with tarfile.open(fileobj=io.BytesIO(gzip.decompress(archive.read_bytes()))) as tar:
        for member in tar:
            path = member.name.split("/")
            file = tar.extractfile(member) if member.isfile() else None
            if file and not path[-1].startswith("."):
                yield path, file.read().decode("latin-1")


def _files_in(folder: Path) -> Members:
    for file in sorted(folder.glob("[!.]*.*")):
        yield [file.name], file.read_bytes().decode("latin-1")
