"""Get an encoder's files, from a folder or from the Hugging Face hub.

An encoder's `source` is a folder's absolute path, or REPOSITORY@REVISION. A file that is already
on this machine is used without asking the hub, unless its checksum shows that it is damaged.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from chisim_cli.base.errors import ChisimError, without_password
from chisim_cli.base.terminal import note
from chisim_cli.files.cache import Cache
from chisim_cli.files.storage import digest, file_digest

WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"
CONFIG = "config.json"

_SHA256_DIGITS = 64
_NOT_FOUND = "It has no such repository, revision or file, or keeps it private. Check the name."
_ADVICE_BY_STATUS = {
    401: f"{_NOT_FOUND} If you have access to it, set HF_TOKEN.",
    403: "It refuses access. For a gated or private repository, accept its terms on huggingface.co"
    " and set HF_TOKEN. For a public one, a proxy or a firewall may be blocking the download.",
    404: _NOT_FOUND,
    429: "It has had too many requests from this address. Try again in a few minutes, or set"
    " HF_TOKEN to get a higher limit.",
}


class DefaultEncoder(NamedTuple):
    """An encoder that `auto` can choose, at the revision that our figures were measured with."""

    name: str
    revision: str
    megabytes: int  # the size of the download
    digests: dict[str, str]  # the SHA-256 of each file that we use, with the weights first

    @property
    def source(self) -> str:
        return f"sentence-transformers/{self.name}@{self.revision}"


ENGLISH = DefaultEncoder(
    name="all-MiniLM-L6-v2",
    revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    megabytes=91,
    digests={
        WEIGHTS: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        TOKENIZER: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
        CONFIG: "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
    },
)
MULTILINGUAL = DefaultEncoder(
    name="paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    megabytes=480,
    digests={
        WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        TOKENIZER: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        CONFIG: "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
    },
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


def list_files(source: str) -> dict[str, str | None]:
    """Return the name of each of the source's files, with the hub's checksum if there is one.

    The hub is asked once for each revision. Its own cache cannot tell us which files there are,
    because another program may have downloaded only some of them.
    """
    if _is_folder(source):
        return _files_in(Path(source))
    listings = Cache("encoders")
    if listing := listings.get(digest(source), dict):
        return listing
    if variable := _offline_variable():
        folder = fetch(source, TOKENIZER).parent
        note(f"{variable} is set, so the encoder is made of the files that are in {folder}")
        return _files_in(folder)
    repository, _, revision = source.partition("@")
    with _hub(source) as hub:
        entries = hub.HfApi().list_repo_tree(repository, revision=revision, recursive=True)
        files = [entry for entry in entries if isinstance(entry, hub.hf_api.RepoFile)]
    listing = {file.path: file.lfs.sha256 if file.lfs else file.blob_id for file in files}
    with suppress(ChisimError):  # a cache that cannot be written costs only time
        listings.put(digest(source), listing)
    return listing


def fetch(source: str, file: str, checksum: str | None = None) -> Path:
    """Return the path of one of the source's files. Download it if it is missing or damaged.

    `checksum` is what the hub's file should have: a SHA-256, or Git's id of a small file.
    """
    path = cached(source, file)
    if _is_folder(source):
        if not path:
            raise ChisimError(f"the encoder {source} has no file {file}")
        return path
    if path and _has_checksum(path, checksum):
        return path
    path = _download(source, file, is_damaged=path is not None)
    if not _has_checksum(path, checksum):
        raise UnreachableError(
            f"{file} of the encoder {source} has the wrong checksum, although it was just"
            " downloaded. A proxy or a mirror may have altered it. Or, if you are using a saved"
            " model, that was trained with a damaged copy and must be trained again."
        )
    return path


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


def _has_checksum(path: Path, checksum: str | None) -> bool:
    if checksum is None:
        return True
    if len(checksum) == _SHA256_DIGITS:
        return sha256_of(path) == checksum
    content = path.read_bytes()
    git_blob = b"blob %d\0%b" % (len(content), content)
    return hashlib.sha1(git_blob, usedforsecurity=False).hexdigest() == checksum


def _is_folder(source: str) -> bool:
    return Path(source).is_absolute()


def _files_in(folder: Path) -> dict[str, str | None]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return dict.fromkeys(path.relative_to(folder).as_posix() for path in files)


def _download(source: str, file: str, is_damaged: bool) -> Path:
    if variable := _offline_variable():
        raise UnreachableError(
            f"could not get the encoder {source}: its file {file} is"
            f" {'damaged' if is_damaged else 'not on this machine'}, and {variable} forbids a"
            f" download. Run the command once without {variable}."
        )
    repository, _, revision = source.partition("@")
    if is_damaged:
        note(f"{file} of the encoder {repository} is damaged, so it is downloaded again")
    elif not file.endswith(".json") or file == TOKENIZER:  # the other files are tiny
        note(f"Downloading {file} of the encoder {repository} from Hugging Face")
    with _hub(source) as hub:
        options = {"revision": revision or None, "force_download": is_damaged}
        return Path(hub.hf_hub_download(repository, file, **options))


def _offline_variable() -> str | None:
    """Return the name of the environment variable that keeps us from the hub, if one does."""
    from huggingface_hub import constants

    if os.environ.get("CHISIM_OFFLINE", "0") not in ("", "0"):
        return "CHISIM_OFFLINE"
    return "HF_HUB_OFFLINE" if constants.HF_HUB_OFFLINE else None


@contextmanager
def _hub(source: str) -> Iterator[Any]:
    """Yield the hub's library, and turn whatever it raises into a message for the user."""
    import huggingface_hub  # slow to import

    try:
        yield huggingface_hub
    except Exception as error:  # from the hub, its HTTP client or the disk
        raise UnreachableError(f"could not get the encoder {source}: {_reason(error)}") from error


def _reason(error: BaseException) -> str:
    """Say why a request failed.

    The library blames the connection for most failures, and keeps the true one as the cause.
    """
    response = getattr(error, "response", None)
    if response is not None and response.status_code >= 400:
        advice = _ADVICE_BY_STATUS.get(response.status_code, "Try again later.")
        return f"the hub answered with HTTP status {response.status_code}. {advice}"
    if error.__cause__:
        return _reason(error.__cause__)
    message = without_password(str(error).strip().partition("\n")[0])
    return f"the download failed ({message or type(error).__name__})."
