"""Get an encoder's files, from a folder or from the Hugging Face hub.

An encoder's `source` is a folder's absolute path, or REPOSITORY@REVISION. A file that is already
on this machine is used without asking the hub.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from chisim_cli.errors import ChisimError, without_password
from chisim_cli.files.storage import file_digest, write_atomically
from chisim_cli.terminal import note

WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"
CONFIG = "config.json"


class DefaultEncoder(NamedTuple):
    """An encoder that `auto` can choose, at the revision that our figures were measured with."""

    name: str
    revision: str
    megabytes: int  # the size of the download

    @property
    def source(self) -> str:
        return f"sentence-transformers/{self.name}@{self.revision}"


ENGLISH = DefaultEncoder(
    name="all-MiniLM-L6-v2",
    revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    megabytes=91,
)
MULTILINGUAL = DefaultEncoder(
    name="paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    megabytes=480,
)
DEFAULT_ENCODERS = (ENGLISH, MULTILINGUAL)


class UnreachableError(ChisimError):
    """The hub did not give us one of an encoder's files."""


def source_of(name: str) -> str:
    """Return the source that a name stands for. A repository's revision becomes a commit."""
    if Path(name).is_dir():
        return str(Path(name).resolve())
    commit = fetch(name, TOKENIZER).parent.name  # the hub's cache has a folder for each commit
    return f"{name.partition('@')[0]}@{commit}"


def list_files(source: str) -> list[str]:
    """Return the names of the source's files. The hub is asked only once for each revision."""
    if _is_folder(source):
        files = (path for path in Path(source).rglob("*") if path.is_file())
        return [path.relative_to(source).as_posix() for path in files]
    repository, _, revision = source.partition("@")
    with _hub(source) as hub:
        listing = hub.cached_assets_path("chisim", repository, revision) / "files.txt"
        if not listing.exists():
            # The hub's cache cannot tell: another program may have taken only some of the files.
            names = hub.list_repo_files(repository, revision=revision)
            write_atomically(listing, "\n".join(names))
        return listing.read_text("utf-8").split("\n")


def fetch(source: str, file: str) -> Path:
    """Return the path of one of the source's files, and download the file if it is not here."""
    if path := cached(source, file):
        return path
    if _is_folder(source):
        raise ChisimError(f"the encoder {source} has no file {file}")
    repository, _, revision = source.partition("@")
    if not file.endswith(".json") or file == TOKENIZER:  # the other files are tiny
        note(f"Downloading {file} of the encoder {repository} from Hugging Face")
    with _hub(source) as hub:
        return Path(hub.hf_hub_download(repository, file, revision=revision or None))


def cached(source: str, file: str) -> Path | None:
    """Return the path of one of the source's files, or None if it is not on this machine."""
    if _is_folder(source):
        return Path(source, file) if Path(source, file).is_file() else None
    repository, _, revision = source.partition("@")
    with _hub(source) as hub:
        found = hub.try_to_load_from_cache(repository, file, revision=revision or None)
    return Path(found) if isinstance(found, str) else None


def digests_of(source: str, files: list[str]) -> dict[str, str]:
    """Return the SHA-256 of each of these files, by name."""
    return {file: sha256_of(fetch(source, file)) for file in files}


def sha256_of(path: Path) -> str:
    """Return a file's SHA-256. The file is read again only if it has changed."""
    status = path.stat()
    return _remembered_sha256(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@cache  # because weights take up to a second to read, and every fit asks for their hash
def _remembered_sha256(path: Path, _state: tuple[int, ...]) -> str:
    return file_digest(path)


def _is_folder(source: str) -> bool:
    return Path(source).is_absolute()


@contextmanager
def _hub(source: str) -> Iterator[Any]:
    """Yield the hub's library, and turn whatever it raises into a message for the user."""
    import huggingface_hub  # slow to import

    try:
        yield huggingface_hub
    except Exception as error:  # from the hub, its HTTP client or the disk
        reason = without_password(str(error).strip().partition("\n")[0])
        raise UnreachableError(f"could not get the encoder {source}: {reason}") from error
