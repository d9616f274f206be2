"""The public corpora: where they are published, and what a correct reader finds in them."""

import csv
import gzip
import html
import io
import math
import re
import tarfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from chisim_cli.base.errors import ChisimError
from chisim_cli.files.documents.document import Document

_BYDATE = "8f1b2514ca22a5ade8fbb9cfa5727df95fa587f4c87b786e15c759fa66d95610"
_19997 = "ab7bbf82b7831f7dbb1a09d9312f66fa78565c8de25526999b0d66f69d37e414"
_REUTERS = "3bae43c9b14e387f76a61b6d82bf98a4fb5d3ef99ef7e7075ff2ccbcf59f9d30"
_SIB200 = "eng_Latn deu_Latn spa_Latn rus_Cyrl arb_Arab hin_Deva zho_Hans tha_Thai swh_Latn"

Members = Iterable[tuple[list[str], str]]  # each file's path, split at slashes, and its text
Parsed = tuple[list[Document], dict[str, int]]


@dataclass(frozen=True)
class Corpus:
    name: str
    archive: str  # or a folder, for a corpus that is published as loose files
    reader: Callable[[Members], Parsed]
    counts: dict[str, int]
    addresses: dict[str, str | None]  # in order, each with its file's published SHA-256, if any

    @property
    def has_test_part(self) -> bool:
        return any("test" in what for what in self.counts)

    def read(self, path: Path) -> list[Document]:
        """Parse the archive in memory and check its counts."""
        try:
            documents, counts = self.reader(_files_in(path) if path.is_dir() else _members(path))
        except (OSError, EOFError, tarfile.TarError, zlib.error) as error:
            raise ChisimError(f"not a whole .tar.gz archive ({error})") from error
        for what, expected in self.counts.items():
            found = counts.get(what, 0)
            if found != expected:
                raise ChisimError(f"wrong count of {what}: {found:,} instead of {expected:,}")
        return documents


def read_newsgroups(members: Members) -> Parsed:
    documents = [
        Document(
            text,
            frozenset({path[-2]}),
            "/".join(path[-2:]),
            part="test" if path[-3].endswith("-test") else "train",
        )
        for path, text in members
        if len(path) >= 3
    ]
    return documents, {
        "messages": len(documents),
        "test messages": sum(document.part == "test" for document in documents),
        "groups": len({document.labels for document in documents}),
    }


def read_reuters(members: Members) -> Parsed:
    """Title and body of the stories that have a body."""
    stories, counts = _stories(members)
    documents = [
        _story(story, f"{_element('TITLE', story)}\n{_element('BODY', story)}")
        for story in stories
        if "<BODY>" in story
    ]
    return documents, {**counts, "with a body": len(documents)}


def read_lingspam(members: Members) -> Parsed:
    """The `bare` copy of each message; the other three are lemmatised or stop-listed."""
    documents = [
        Document(
            text.removeprefix("Subject:"),
            frozenset({"spam" if path[-1].startswith("spmsg") else "legitimate"}),
            path[-1],
        )
        for path, text in members
        if "bare" in path and path[-1].endswith(".txt")
    ]
    spam = sum("spam" in document.labels for document in documents)
    return documents, {"messages": len(documents), "spam": spam}


def read_ohsumed(members: Members) -> Parsed:
    """One file name under several categories is one abstract with several labels."""
    labels = defaultdict(set)
    abstracts = {}
    files = 0
    for path, text in members:
        if len(path) >= 3:
            files += 1
            labels[path[-1]].add(path[-2])
            abstracts[path[-1]] = text, "test" if path[-3] == "test" else "train"
    documents = [
        Document(text, frozenset(labels[name]), name, part)
        for name, (text, part) in abstracts.items()
    ]
    return documents, {
        "files": files,
        "abstracts": len(documents),
        "test": sum(document.part == "test" for document in documents),
        "with several labels": sum(len(found) > 1 for found in labels.values()),
        "categories": len(set().union(*labels.values())),
    }


def read_banking77(members: Members) -> Parsed:
    """The rows of train.csv and test.csv."""
    documents = []
    for path, text in members:
        part = path[-1].removesuffix(".csv")
        if part in ("train", "test"):
            rows = csv.DictReader(io.StringIO(text.encode("latin-1").decode()))
            documents += [
                Document(row["text"], frozenset({row["category"]}), f"{part}/{number}", part)
                for number, row in enumerate(rows, start=1)
            ]
    return documents, _counts(documents, "questions", "intents")


def read_sib200(members: Members) -> Parsed:
    """One language's train.tsv and test.tsv. Its dev.tsv is for choosing defaults."""
    documents = []
    for path, text in members:
        part = path[-1].removesuffix(".tsv")
        if part in ("train", "test"):
            rows = csv.DictReader(io.StringIO(text.encode("latin-1").decode()), delimiter="\t")
            documents += [
                Document(row["text"], frozenset({row["category"]}), row["index_id"], part)
                for row in rows
            ]
    return documents, _counts(documents, "sentences", "topics")


def read_emotions(members: Members) -> Parsed:
    """TweetEval's training and test parts, whose texts and labels are in parallel files."""
    lines = {path[-1]: text.encode("latin-1").decode().splitlines() for path, text in members}
    names = dict(line.split("\t") for line in lines.get("mapping.txt", ()))
    documents = []
    for part in ("train", "test"):
        texts = lines.get(f"{part}_text.txt", ())
        codes = lines.get(f"{part}_labels.txt", ())
        documents += [
            Document(text, frozenset({names.get(code, code)}), f"{part}/{number}", part)
            for number, (text, code) in enumerate(zip(texts, codes, strict=False), start=1)
        ]
    return documents, _counts(documents, "tweets", "emotions")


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

_LEWIS_PARTS = {"TRAIN": "train", "TEST": "test"}
_HEADER = re.compile(r"^([^\s:]+):(.*(?:\n[ \t].*)*)", re.MULTILINE)


def keep_headers(message: str, headers: Iterable[str]) -> str:
    """The values of the named headers, then the body."""
    head, _, body = message.replace("\r\n", "\n").partition("\n\n")
    wanted = {header.lower() for header in headers}
    kept = [value for name, value in _HEADER.findall(head) if name.lower() in wanted]
    return "\n".join([*kept, body])


def read_modapte(members: Members, most_topics: float = math.inf) -> Parsed:
    """ModApte's stories and topics that occur on both of its sides: all text but the dateline."""
    stories, counts = _stories(members)
    # A topic that a story lists twice counts twice, as in the published counts.
    stories = [x for x in stories if _element("TOPICS", x).count("<D>") <= most_topics]
    found = [_story(x, _whole_text(x)) for x in stories if x.startswith('TOPICS="YES"')]
    found = [document for document in found if document.part != "unused"]
    train, test = ({x for d in found if d.part == p for x in d.labels} for p in ("train", "test"))
    shared = train & test
    documents = [replace(d, labels=d.labels & shared) for d in found if d.labels & shared]
    parts = Counter(f"{document.part} part" for document in documents)
    return documents, {**counts, **parts, "topics": len(shared)}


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


def _stories(members: Members) -> tuple[list[str], dict[str, int]]:
    files = (text for path, text in members if path[-1].endswith(".sgm"))
    stories = [story for text in files for story in text.split("<REUTERS ")[1:]]
    return stories, {
        "stories": len(stories),
        "brief": sum('<TEXT TYPE="BRIEF"' in story for story in stories),
        "unprocessed": sum('<TEXT TYPE="UNPROC"' in story for story in stories),
        "ModApte training": sum(x.startswith('TOPICS="YES" LEWISSPLIT="TRAIN"') for x in stories),
        "ModApte test": sum(x.startswith('TOPICS="YES" LEWISSPLIT="TEST"') for x in stories),
    }


def _story(story: str, text: str) -> Document:
    topics = re.findall("<D>(.*?)</D>", _element("TOPICS", story))
    part = _LEWIS_PARTS.get(_attribute("LEWISSPLIT", story), "unused")
    return Document(html.unescape(text), frozenset(topics), _attribute("NEWID", story), part)


def _whole_text(story: str) -> str:
    text = story[story.index("<TEXT") : story.index("</TEXT>")]
    return re.sub("<DATELINE>.*?</DATELINE>|<.*?>", " ", text, flags=re.DOTALL)


def _attribute(name: str, story: str) -> str:
    return story.partition(f'{name}="')[2].partition('"')[0]


def _element(tag: str, story: str) -> str:
    return story.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def _counts(documents: list[Document], what: str, classes: str) -> dict[str, int]:
    return {
        what: len(documents),
        "test": sum(document.part == "test" for document in documents),
        classes: len({document.labels for document in documents}),
    }
