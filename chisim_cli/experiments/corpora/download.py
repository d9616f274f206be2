"""Getting a corpus: from a mirror folder, the cache, a mirror's address, or its publishers."""

import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from chisim_cli.base.errors import ChisimError, without_password
from chisim_cli.base.terminal import progress_bar
from chisim_cli.experiments.corpora.registry import Corpus
from chisim_cli.files.cache import cache_folder, part_folder
from chisim_cli.files.documents.document import Document
from chisim_cli.files.storage import PRIVATE, file_digest, write_atomically

_TIMEOUT_SECONDS = 30  # how long a server may stay silent
_WAIT_SECONDS = (1, 4)  # before each new try
_TEMPORARY_ERRORS = (408, 429, 500, 502, 503, 504)  # the statuses that are worth a new try


def cached_archive(corpus: Corpus) -> Path:
    return cache_folder() / "archives" / corpus.archive


def local_archives(corpus: Corpus) -> list[Path]:
    """Return the corpus's copies on this machine, in the order in which they are tried."""
    mirror = os.environ.get("CHISIM_MIRROR", "")
    in_mirror = [Path(mirror).expanduser() / corpus.archive] if mirror else []
    return [path for path in (*in_mirror, cached_archive(corpus)) if os.path.exists(path)]


def fetch(corpus: Corpus) -> tuple[Path, list[Document]]:
    """Return the path and documents of the first copy that has the right counts, and cache it."""
    cached = cached_archive(corpus)
    failures = []
    for source, sha256 in _sources(corpus):
        with tempfile.TemporaryDirectory() as scratch:
            try:
                path = source if isinstance(source, Path) else _download(source, sha256, scratch)
                documents = corpus.read(path)
            except ChisimError as error:
                failures.append(without_password(f"  {source}: {error}"))
                continue
            if path != cached and path.is_file():
                write_atomically(part_folder("archives") / cached.name, path.read_bytes(), PRIVATE)
        return source if isinstance(source, Path) else cached, documents
    raise ChisimError(
        "\n".join([f"could not get the corpus {corpus.name}.", *failures])
        + f"\nDownload {corpus.archive} yourself and put it in {cached.parent},"
        " or set CHISIM_MIRROR to a folder that has it."
        "\nThe demo needs no corpus: `chisim run demo`, or `make demo` in a checkout."
    )


def _sources(corpus: Corpus) -> Iterator[tuple[Path | str, str | None]]:
    """Yield each path or address to try, with the SHA-256 that its file must have, if any."""
    for path in local_archives(corpus):
        yield path, None
    mirror = os.environ.get("CHISIM_MIRROR", "")
    if mirror.startswith(("http://", "https://")):
        yield f"{mirror.rstrip('/')}/{corpus.archive}", None
    if os.environ.get("CHISIM_OFFLINE", "0") in ("", "0"):
        yield from corpus.addresses.items()


def _download(address: str, sha256: str | None, folder: str) -> Path:
    """Download into `folder` and return the file, trying again after a temporary error."""
    from requests import HTTPError

    path = Path(folder, "archive")
    for wait in (*_WAIT_SECONDS, None):
        try:
            _save(address, path)
            break
        except OSError as error:
            is_final = (
                isinstance(error, HTTPError) and error.response.status_code not in _TEMPORARY_ERRORS
            )
            if is_final or wait is None:
                raise ChisimError(without_password(str(error)).splitlines()[0][:200]) from error
            time.sleep(wait)
    if sha256 and (found := file_digest(path)) != sha256:
        raise ChisimError(f"its SHA256 is {found}, not the published {sha256}")
    return path


def _save(address: str, path: Path) -> None:
    """Save the bytes exactly as they are sent.

    Some servers declare the archive's own gzip as a Content-Encoding. Decoding it would change the
    file and its hash.
    """
    import requests

    headers = {"Accept-Encoding": "identity"}
    with requests.get(address, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as response:
        response.raise_for_status()
        response.raw.headers.pop("Content-Encoding", None)
        size = response.raw.length_remaining
        with progress_bar(total=size, unit="B", unit_scale=True) as bar, path.open("wb") as file:
            for chunk in response.iter_content(2**16):
                file.write(chunk)
                bar.update(len(chunk))
