"""Readers of the public corpora. Each returns the documents and the counts that vouch for them."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from chisim_cli.corpora.documents import Document

Members = Iterable[tuple[list[str], str]]  # each file's path, split at slashes, and its text
Parsed = tuple[list[Document], dict[str, int]]

_HEADER = re.compile(r"^([^\s:]+):(.*(?:\n[ \t].*)*)", re.MULTILINE)


def read_newsgroups(members: Members) -> Parsed:
    documents = [
        Document(text, frozenset({path[-2]}), held_out=path[-3].endswith("-test"))
        for path, text in members
        if len(path) >= 3
    ]
    return documents, {
        "messages": len(documents),
        "test messages": sum(document.held_out for document in documents),
        "groups": len({document.labels for document in documents}),
    }


def keep_headers(message: str, headers: Iterable[str]) -> str:
    """The values of the named headers, then the body."""
    head, _, body = message.replace("\r\n", "\n").partition("\n\n")
    wanted = {header.lower() for header in headers}
    kept = [value for name, value in _HEADER.findall(head) if name.lower() in wanted]
    return "\n".join([*kept, body])


def read_reuters(members: Members) -> Parsed:
    """Title and body of the stories that have a body."""
    documents = []
    counts: Counter[str] = Counter()
    for path, text in members:
        if not path[-1].endswith(".sgm"):
            continue
        for story in text.split("<REUTERS ")[1:]:
            attributes = story[: story.find(">")]
            held_out = 'LEWISSPLIT="TEST"' in attributes
            counts["stories"] += 1
            counts["brief"] += '<TEXT TYPE="BRIEF"' in story
            counts["unprocessed"] += '<TEXT TYPE="UNPROC"' in story
            if 'TOPICS="YES"' in attributes:
                counts["ModApte training"] += 'LEWISSPLIT="TRAIN"' in attributes
                counts["ModApte test"] += held_out
            if "<BODY>" in story:
                topics = re.findall("<D>(.*?)</D>", _element("TOPICS", story))
                content = html.unescape(f"{_element('TITLE', story)}\n{_element('BODY', story)}")
                documents.append(Document(content, frozenset(topics), held_out=held_out))
    return documents, {**counts, "with a body": len(documents)}


def _element(tag: str, story: str) -> str:
    return story.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def read_lingspam(members: Members) -> Parsed:
    """The `bare` copy of each message; the other three are lemmatised or stop-listed."""
    documents = [
        Document(
            text.removeprefix("Subject:"),
            frozenset({"spam" if path[-1].startswith("spmsg") else "legitimate"}),
        )
        for path, text in members
        if "bare" in path and path[-1].endswith(".txt")
    ]
    spam = sum("spam" in document.labels for document in documents)
    return documents, {"messages": len(documents), "spam": spam}


def read_ohsumed(members: Members) -> Parsed:
    """One file name under several categories is one abstract with several labels."""
    labels, abstracts, files = defaultdict(set), {}, 0
    for path, text in members:
        if len(path) >= 3:
            files += 1
            labels[path[-1]].add(path[-2])
            abstracts[path[-1]] = text, path[-3] == "test"
    documents = [
        Document(text, frozenset(labels[name]), held_out=held_out)
        for name, (text, held_out) in abstracts.items()
    ]
    return documents, {
        "files": files,
        "abstracts": len(documents),
        "test": sum(document.held_out for document in documents),
        "with several labels": sum(len(found) > 1 for found in labels.values()),
        "categories": len(set().union(*labels.values())),
    }
