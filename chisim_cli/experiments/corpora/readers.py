"""A reader for each public corpus, from its files to its documents.

Each also returns what it counted, so that a damaged or different copy is noticed. The files arrive
decoded as Latin-1, which keeps every byte, so a reader of UTF-8 files decodes them again.
"""

import csv
import html
import io
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from chisim_cli.files.documents.document import Document

Members = Iterable[tuple[list[str], str]]  # each file's path, split at slashes, and its text
Parsed = tuple[list[Document], dict[str, int]]  # the documents, and what was counted in the files
_LEWIS_PARTS = {"TRAIN": "train", "TEST": "test"}
_HEADER = re.compile(r"^([^\s:]+):(.*(?:\n[ \t].*)*)", re.MULTILINE)


def read_newsgroups(members: Members) -> Parsed:
    """Read 20 Newsgroups, in which each message is a file in the folder of its group."""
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


def keep_headers(message: str, headers: Iterable[str]) -> str:
    """Return the values of a message's named headers, followed by its body."""
    head, _, body = message.replace("\r\n", "\n").partition("\n\n")
    wanted = {header.lower() for header in headers}
    kept = [value for name, value in _HEADER.findall(head) if name.lower() in wanted]
    return "\n".join([*kept, body])


def read_reuters(members: Members) -> Parsed:
    """Read the title and body of each Reuters story that has a body."""
    stories, counts = _stories(members)
    documents = [
        _story(story, f"{_element('TITLE', story)}\n{_element('BODY', story)}")
        for story in stories
        if "<BODY>" in story
    ]
    return documents, {**counts, "with a body": len(documents)}


def read_modapte(members: Members, most_topics: float = math.inf) -> Parsed:
    """Read the ModApte split of Reuters, with the topics that occur on both of its sides.

    A story keeps all its text but the dateline. One with more than `most_topics` topics is left
    out.
    """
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


def read_lingspam(members: Members) -> Parsed:
    """Read the `bare` copy of each message. The other three are lemmatised or lack stop words."""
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
    """Read Ohsumed. A file name found in several categories is one abstract with those labels."""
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
    """Read the rows of BANKING77's train.csv and test.csv."""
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
    """Read one language's train.tsv and test.tsv. Its dev.tsv is kept for choosing defaults."""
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
    """Read TweetEval's training and test parts, whose texts and labels are in parallel files."""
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


def read_politeness(members: Members) -> Parsed:
    """Read the requests with people's labels. GPT-4o's label and confidence are their guesses.

    Their traits are whether they hedge, and whether they use the first person plural.
    """
    files = (text for path, text in members if path[-1] == "politeness_dataset.csv")
    rows = csv.DictReader(io.StringIO(next(files, "").encode("latin-1").decode()))
    documents = [
        Document(
            row["Text"],
            frozenset({"polite" if row["Prediction_human"] == "1" else "impolite"}),
            str(number),
            others=(row["Feature_3"] == "1", row["Feature_10"] == "1"),
            guess=frozenset({row["Prediction_gpt-4o"]}),
            guess_confidence=float(row["Confidence_gpt-4o"]),
        )
        for number, row in enumerate(rows, start=1)
    ]
    return documents, {
        "requests": len(documents),
        "polite": sum("polite" in document.labels for document in documents),
        "guessed polite": sum("polite" in document.guess for document in documents),
    }


def _stories(members: Members) -> tuple[list[str], dict[str, int]]:
    """Return the markup of each Reuters story, and the counts of their kinds."""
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
