"""Where an encoder's files are: in a folder, or in a Hugging Face repository at one revision."""

from collections.abc import Sequence
from pathlib import Path

from chisim_cli.errors import ChisimError

# Well-known names, each with its 8-bit ONNX export and the revision that our figures come from.
_PINNED = dict.fromkeys(
    ("all-minilm-l6-v2", "sentence-transformers/all-minilm-l6-v2", "xenova/all-minilm-l6-v2"),
    "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9",
)


def pinned(name: str) -> str:
    """`name` as REPOSITORY@REVISION, or a folder's absolute path, so that it means one model."""
    if Path(name).is_dir():
        return str(Path(name).resolve())
    name = _PINNED.get(name.lower(), name)
    if "@" in name:
        return name
    revision = find_file(name, ["tokenizer.json"]).parent.name
    return f"{name}@{revision}"


def find_file(name: str, candidates: Sequence[str]) -> Path:
    """The first of them that the folder or repository has. A copy on this machine goes first."""
    try:
        import onnxruntime  # noqa: F401
        from huggingface_hub import hf_hub_download
    except ImportError as error:
        raise ChisimError(
            'an encoder needs ONNX: pip install ".[encoder]" in a checkout'
        ) from error
    repository, _, revision = name.partition("@")
    reason = "the folder has no such file"
    for file in candidates:
        if (Path(name) / file).is_file():
            return Path(name) / file
        if not Path(name).is_absolute():
            try:
                return Path(hf_hub_download(repository, file, revision=revision or None))
            except Exception as error:  # from the hub, its HTTP client or the disk
                reason = str(error).strip().partition("\n")[0]
    raise ChisimError(f"could not get {' or '.join(candidates)} of the encoder {name}: {reason}")
