"""An encoder's files, from a folder or from Hugging Face. A copy on this machine goes first."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from chisim_cli.errors import ChisimError, without_password
from chisim_cli.files.storage import write_atomically
from chisim_cli.terminal import note

TOKENIZER = "tokenizer.json"


class UnreachableError(ChisimError):
    """The hub did not give an encoder's file."""


def resolved(name: str) -> str:
    """A folder's absolute path, or REPOSITORY@REVISION with the revision as a commit."""
    if Path(name).is_dir():
        return str(Path(name).resolve())
    commit = fetch(name, TOKENIZER).parent.name
    return f"{name.partition('@')[0]}@{commit}"


def cached(source: str, file: str) -> Path | None:
    """The file, if this machine has it."""
    if Path(source).is_absolute():
        return Path(source, file) if Path(source, file).is_file() else None
    repository, _, revision = source.partition("@")
    with _hub(source) as hub:
        found = hub.try_to_load_from_cache(repository, file, revision=revision or None)
    return Path(found) if isinstance(found, str) else None


def fetch(source: str, file: str) -> Path:
    if path := cached(source, file):
        return path
    if Path(source).is_absolute():
        raise ChisimError(f"the encoder {source} has no file {file}")
    repository, _, revision = source.partition("@")
    if not file.endswith(".json") or file == TOKENIZER:  # the others are tiny
        note(f"Downloading {file} of the encoder {repository} from Hugging Face")
    with _hub(source) as hub:
        return Path(hub.hf_hub_download(repository, file, revision=revision or None))


def list_files(source: str) -> list[str]:
    """The names of the source's files. The hub is asked only for an encoder that is new here."""
    if Path(source).is_absolute():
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


@contextmanager
def _hub(source: str) -> Iterator[Any]:
    import huggingface_hub  # slow to import

    try:
        yield huggingface_hub
    except Exception as error:  # from the hub, its HTTP client or the disk
        reason = without_password(str(error).strip().partition("\n")[0])
        raise UnreachableError(f"could not get the encoder {source}: {reason}") from error
