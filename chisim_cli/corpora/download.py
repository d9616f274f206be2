"""Finding a corpus's archive: the mirror, then the cache, then its publishers."""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from chisim_cli.corpora.documents import Document
from chisim_cli.corpora.registry import Corpus
from chisim_cli.errors import ChisimError
from chisim_cli.storage import cache_folder, write_atomically

_TIMEOUT_SECONDS = 30


def cached_archive(corpus: Corpus) -> Path:
    return cache_folder() / "archives" / corpus.archive


def local_archives(corpus: Corpus) -> list[Path]:
    """The copies on this machine, in the order in which they are tried."""
    mirror = os.environ.get("CHISIM_MIRROR", "")
    in_mirror = [Path(mirror).expanduser() / corpus.archive] if mirror else []
    return [path for path in (*in_mirror, cached_archive(corpus)) if os.path.isfile(path)]


def fetch(corpus: Corpus) -> tuple[Path, list[Document]]:
    """The first copy with the right counts, and its documents. The cache keeps that copy."""
    cached, failures = cached_archive(corpus), []
    for source, sha256 in _sources(corpus):
        with tempfile.TemporaryDirectory() as scratch:
            try:
                path = source if isinstance(source, Path) else _download(source, sha256, scratch)
                documents = corpus.read(path)
            except ChisimError as error:
                failures.append(f"  {source}: {error}")
                continue
            if path != cached:
                write_atomically(cached, path.read_bytes())
        return source if isinstance(source, Path) else cached, documents
    raise ChisimError(
        "\n".join([f"could not get the corpus {corpus.name}.", *failures])
        + f"\nDownload {corpus.archive} yourself and put it in {cached.parent},"
        " or set CHISIM_MIRROR to a folder that has it."
        "\nThe demo needs no corpus: `chisim run demo`, or `make demo` in a checkout."
    )


def _sources(corpus: Corpus) -> Iterator[tuple[Path | str, str | None]]:
    for path in local_archives(corpus):
        yield path, None
    mirror = os.environ.get("CHISIM_MIRROR", "")
    if mirror.startswith(("http://", "https://")):
        yield f"{mirror.rstrip('/')}/{corpus.archive}", None
    if os.environ.get("CHISIM_OFFLINE", "0") in ("", "0"):
        for i, address in enumerate(corpus.addresses):
            yield address, None if i else corpus.sha256


def _download(address: str, sha256: str | None, folder: str) -> Path:
    import pooch
    from urllib3.exceptions import HTTPError

    pooch.get_logger().setLevel("WARNING")
    get = pooch.HTTPDownloader(sys.stderr.isatty(), timeout=_TIMEOUT_SECONDS, chunk_size=2**16)
    try:
        return Path(pooch.retrieve(address, sha256, "archive", folder, downloader=get))
    except (OSError, ValueError, HTTPError) as error:  # ValueError: not the published hash
        raise ChisimError(str(error).splitlines()[0][:200]) from error
