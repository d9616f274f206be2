import hashlib
import io
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from chisim_cli.analysis.sampling import sample_overlapping
from chisim_cli.base.errors import ChisimError
from chisim_cli.experiments.corpora import download, readers
from chisim_cli.experiments.corpora.registry import CORPORA
from chisim_cli.files.documents.document import Document, distinct, fingerprint
from tests.helpers import require_corpus, snapshot, write


def archive(*names):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name in names:
            member = tarfile.TarInfo(f"lingspam_public/{name}.txt")
            member.size = 13
            tar.addfile(member, io.BytesIO(b"Subject: caf\xe9"))
    return buffer.getvalue()


GOOD = archive("bare/part1/1msg1", "bare/part1/spmsga1", "lemm/part1/1msg1")
TINY = replace(CORPORA["lingspam"], counts={"messages": 2, "spam": 1}, addresses={})
HASH = hashlib.sha256(GOOD).hexdigest()
BAD_PATHS = ["forbidden", "cut-off", "page", "short"]


class Publisher(BaseHTTPRequestHandler):
    asked = None

    def do_GET(self):
        kind = self.path.split("/")[1]
        body = {"page": b"<html>Moved</html>", "short": archive("bare/part1/1msg1")}.get(kind, GOOD)
        self.asked.append(kind)
        is_busy = kind == "busy" and self.asked.count(kind) < 3
        self.send_response(403 if kind == "forbidden" else 503 if is_busy else 200)
        if kind.endswith("gzip"):
            self.send_header("Content-Encoding", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:40] if kind == "cut-off" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """Only corpora whose addresses are all on this server may be fetched with it."""
    monkeypatch.delenv("CHISIM_OFFLINE")
    monkeypatch.delenv("CHISIM_MIRROR")
    monkeypatch.setattr(Publisher, "asked", [])
    monkeypatch.setattr(download, "_WAIT_SECONDS", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Publisher) as httpd:
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


def test_addresses_are_tried_in_turn(server):
    corpus = replace(TINY, addresses={f"{server}/{path}": None for path in [*BAD_PATHS, "good"]})
    path, documents = download.fetch(corpus)
    assert snapshot("cache").popitem()[1] == path.read_bytes() == GOOD
    assert [(d.text, *d.labels) for d in documents] == [(" café", "legitimate"), (" café", "spam")]


@pytest.mark.parametrize("path", BAD_PATHS)
def test_a_failed_download_leaves_nothing_and_says_what_to_do(server, chisim, monkeypatch, path):
    monkeypatch.setitem(CORPORA, "lingspam", replace(TINY, addresses={f"{server}/{path}": None}))
    message = chisim("data", "fetch", "lingspam", status=2).stderr
    for part in (
        f"{server}/{path}",
        TINY.archive,
        str(download.cached_archive(TINY).parent),
        "demo",
    ):
        assert part in message
    assert not snapshot("cache")


def test_the_published_hash_binds_the_publisher_but_not_a_mirror(server, monkeypatch):
    corpus = replace(TINY, addresses={f"{server}/{path}": "0" * 64 for path in ("good", "too")})
    with pytest.raises(ChisimError, match="SHA256"):
        download.fetch(corpus)
    download.fetch(replace(corpus, addresses={f"{server}/good": HASH}))[0].unlink()
    monkeypatch.setenv("CHISIM_MIRROR", f"{server}/mirror/")
    assert download.fetch(corpus)[0].read_bytes() == GOOD


@pytest.mark.parametrize("encoding", ["x-gzip", "gzip"])
def test_an_archive_whose_gzip_is_called_its_encoding(server, encoding):
    corpus = replace(TINY, addresses={f"{server}/{encoding}": HASH})
    assert download.fetch(corpus)[0].read_bytes() == GOOD


def test_only_passing_errors_are_tried_again(server):
    download.fetch(
        replace(TINY, addresses={f"{server}/{x}": None for x in ("forbidden", "cut-off", "busy")})
    )
    assert Publisher.asked == ["forbidden", *["cut-off"] * 3, *["busy"] * 3]


def test_a_damaged_archive_in_the_cache_is_replaced(server):
    write(download.cached_archive(TINY), GOOD[:50])
    assert download.fetch(replace(TINY, addresses={f"{server}/good": None}))[0].read_bytes() == GOOD


def test_a_mirror_folder_is_tried_first_and_checked_by_counts(monkeypatch, chisim):
    monkeypatch.setenv("CHISIM_MIRROR", "mirror")
    assert "not fetched" in chisim("data", "list").stdout
    mirrored = write(f"mirror/{TINY.archive}", GOOD)
    assert str(mirrored) in chisim("data", "list").stdout
    assert "2 instead of 2,893" in chisim("run", "lingspam", status=2).stderr
    assert download.fetch(TINY)[0] == mirrored


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("20ng-bydate", 18_846),
        ("20ng-19997", 19_997),
        ("reuters21578", 19_043),
        ("reuters-modapte", 7_770 + 3_019),
        ("reuters-r52", 6_532 + 2_568),
        ("lingspam", 2_893),
        ("ohsumed", 13_929),
    ],
)
def test_the_real_corpora_have_their_counts(name, size):
    require_corpus(name)
    assert len(download.fetch(CORPORA[name])[1]) == size


def test_headers():
    message = "From: ann\nsubject: one\n two\nXref: rec.autos\n\nBody\n\nSubject: quoted"
    assert readers.keep_headers(message, ["Subject"]).split() == [
        "one",
        "two",
        "Body",
        "Subject:",
        "quoted",
    ]
    assert readers.keep_headers(message, []).startswith("Body")


def test_a_reuters_story():
    story = (
        '<REUTERS TOPICS="YES" LEWISSPLIT="TEST"><TOPICS><D>tea</D><D>tin</D></TOPICS>'
        "<PLACES><D>mars</D></PLACES><TEXT><TITLE>A &lt;B></TITLE><BODY>C</BODY></TEXT></REUTERS>"
    )
    documents, _ = readers.read_reuters([(["reut2-000.sgm"], story)])
    assert documents == [Document("A <B>\nC", frozenset({"tea", "tin"}), part="test")]


def test_repeats_become_one_document_whatever_the_order():
    copies = [
        Document(text, frozenset(label))
        for text, label in [("A  b", "x"), ("c", "x"), ("a\nb", "y")]
    ]
    assert sorted(len(d.labels) for d in distinct(copies)) == [1, 2]
    assert fingerprint(distinct(copies)) == fingerprint(distinct(copies[::-1]))
    assert fingerprint(distinct(copies)) != fingerprint(distinct(copies[:2]))


def test_a_stand_in_has_exactly_its_shape():
    rng = np.random.default_rng(0)
    labels = rng.random((900, 5)) < 0.25
    rows = sample_overlapping(labels, 20, 76, rng)
    assert (len(rows), labels[rows].sum(axis=0).tolist()) == (76, [20] * 5)
    with pytest.raises(ChisimError, match="no sample"):
        sample_overlapping(labels, 20, 101, rng)
