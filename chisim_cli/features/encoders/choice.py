"""Decide which encoder the setting `encoder` stands for, and which of its files are used.

`auto` goes by the texts alone. It never falls back on another encoder when a download fails, so
the same texts get the same encoder on every machine.
"""

import logging
import mmap
import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from chisim_cli.base.errors import ChisimError
from chisim_cli.base.terminal import ALWAYS
from chisim_cli.features.archive import DistinctTexts
from chisim_cli.features.encoders import hub
from chisim_cli.features.encoders.encoder import Encoder
from chisim_cli.features.encoders.hub import CONFIG, ENGLISH, MULTILINGUAL, TOKENIZER, WEIGHTS
from chisim_cli.features.encoders.recipe import configuration_files, read_json
from chisim_cli.features.languages import language_name, language_of
from chisim_cli.features.words import is_word, split

_log = logging.getLogger(__name__)

AUTO = "auto"
# The names that a repository's ONNX model usually has, in the order in which we prefer them.
USUAL_MODELS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")

# The ISO 639-1 codes of the languages that the multilingual encoder was trained on.
_FIFTY_LANGUAGES = """
    ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms
    my nb nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh
"""
_DEFAULT_TOKENS = 128  # both default encoders were trained on texts of this length
_MOSTLY = 0.95  # texts count as being in one language if this share of them is
# Of the 8-bit models that sentence-transformers exports, this one runs on the most processors.
_PORTABLE_MODEL = "model_quint8_avx2.onnx"
# These are the values in config.json that bert.py can write a graph for.
_BERT = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}
# An ONNX model names a file of weights by the key "location", the name's length, and the name.
_EXTERNAL_WEIGHTS = re.compile(rb"\n\x08location\x12([\x01-\x7f])")


def chosen_encoder(
    given: str | None, archive: DistinctTexts, class_texts: Sequence[str], why_none: str | None
) -> Encoder | None:
    """Return the encoder to use for these texts and class names, or None for no encoder.

    If the caller has a reason why `auto` should use no encoder, it gives that as `why_none`.
    """
    name = encoder_name(given)
    if name != AUTO:
        return pinned(name) if name else None
    if why_none:
        _log.info("Using no encoder: %s", why_none, extra=ALWAYS)
        return None
    default, why = _default_for(archive, class_texts)
    _log.info(
        "Using the encoder %s (%d MB): %s", default.name, default.megabytes, why, extra=ALWAYS
    )
    if class_texts and (unknown := _unknown_language(archive)):
        _log.info(
            "The encoder does not know %s, so class names cannot be trusted: label some documents",
            language_name(unknown),
            extra=ALWAYS,
        )
    try:
        return _pinned_default(default)
    except hub.UnreachableError as error:
        raise ChisimError(f"{error}\nTo go by the words alone, give --encoder none.") from error


def encoder_name(given: str | None) -> str | None:
    """Return `auto`, an encoder's name, or None for no encoder.

    If the variable CHISIM_ENCODER is set, it takes the place of `auto`.
    """
    if given is not None and given.lower() == AUTO:
        given = os.environ.get("CHISIM_ENCODER") or AUTO
    if not given or given.lower() == "none":
        return None
    return AUTO if given.lower() == AUTO else given


def pinned(name: str) -> Encoder:
    """Return the encoder of this name, fixed to the revision and the files that it has now."""
    short_name = name.lower().removeprefix("sentence-transformers/")
    for default in hub.DEFAULT_ENCODERS:
        if default.name.lower() == short_name and not Path(name).is_dir():
            return _pinned_default(default)
    source = hub.source_of(name)
    paths = _files_to_use(source)
    return Encoder(source, tuple((file, hub.sha256_of(path)) for file, path in paths.items()))


def _pinned_default(default: hub.DefaultEncoder) -> Encoder:
    # No pooling settings are needed: both defaults take the mean, as an encoder without any does.
    for file, sha256 in default.digests.items():
        hub.fetch(default.source, file, sha256)
    return Encoder(default.source, tuple(default.digests.items()), most_tokens=_DEFAULT_TOKENS)


def _default_for(
    archive: DistinctTexts, class_texts: Sequence[str]
) -> tuple[hub.DefaultEncoder, str]:
    """Return the default encoder that suits the languages, and the reason to tell the user."""
    shares = archive.languages
    if shares.get("en", 0) < _MOSTLY:
        commonest, share = next(iter(shares.items()))
        languages = language_name(commonest) if share >= _MOSTLY else "several languages"
        return MULTILINGUAL, f"the texts are in {languages}"
    if _are_foreign(class_texts, archive):
        return MULTILINGUAL, "the texts are in English, but the class names are not"
    return ENGLISH, "the texts are in English"


def _are_foreign(class_texts: Sequence[str], english: DistinctTexts) -> bool:
    """Tell whether the class names are in another language than the English texts.

    The language identifier often errs on a few words. So we believe it only if most of the
    names' words are also absent from the texts.
    """
    names = ", ".join(class_texts)
    words = {word for word in split(names) if is_word(word)}
    absent = words.difference(english.words.spellings)
    return len(absent) > len(words) / 2 and language_of(names) != "en"


def _unknown_language(archive: DistinctTexts) -> str | None:
    """Return the commonest language that no default encoder knows, if most texts are in such."""
    known = _FIFTY_LANGUAGES.split()
    unknown = {code: share for code, share in archive.languages.items() if code not in known}
    return next(iter(unknown)) if sum(unknown.values()) > 0.5 else None


def _files_to_use(source: str) -> dict[str, Path]:
    """Fetch the files that make up the encoder. Return their paths by name, the model first."""
    checksums = hub.list_files(source)
    names = list(checksums)

    def fetch(file: str) -> Path:
        return hub.fetch(source, file, checksums.get(file))

    config = read_json(fetch(CONFIG), dict) if CONFIG in names else {}
    model = _model_file(source, names, config)
    configuration = configuration_files(names, fetch)
    external = [] if model == WEIGHTS else _external_weights(source, model, fetch(model))
    return {file: fetch(file) for file in (model, *external, TOKENIZER, *configuration)}


def _model_file(source: str, names: list[str], config: dict[str, Any]) -> str:
    """Return the name of the file to run: an ONNX model if there is one, or else the weights."""
    others = [name for name in names if name.endswith(".onnx")]
    others.sort(key=lambda name: (not name.endswith(_PORTABLE_MODEL), name))
    exports = [name for name in (*USUAL_MODELS, *others) if name in names]
    obstacle = _why_not_bert(config)
    # The export of a model such as BertForMaskedLM gives its task's scores, and not its vectors.
    has_task = any("For" in name for name in config.get("architectures") or [])
    if WEIGHTS in names and not obstacle and (has_task or not exports):
        return WEIGHTS
    if exports:
        return exports[0]
    if WEIGHTS in names:
        raise ChisimError(f"the encoder {source} cannot be used: {obstacle}")
    raise ChisimError(f"the encoder {source} has neither an ONNX model nor {WEIGHTS}")


def _why_not_bert(config: dict[str, Any]) -> str | None:
    """Return the reason why we cannot write a graph for these weights, or None if we can."""
    config = {"model_type": f"not named in a {CONFIG}", **config}
    for key, supported in _BERT.items():
        if config.get(key, supported) != supported:
            return (
                f"its {key} is {config[key]}, and from {WEIGHTS} chisim can run only {supported}."
                " Name an ONNX export of this encoder instead."
            )
    return None


def _external_weights(source: str, model: str, path: Path) -> list[str]:
    """Return the names of the files in which a large ONNX model keeps its weights."""
    if not path.stat().st_size:  # an empty file cannot be mapped
        return []
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        spans = [(x.end(), x.end() + ord(x[1])) for x in _EXTERNAL_WEIGHTS.finditer(content)]
        names = {content[start:end].decode(errors="replace") for start, end in spans}
    if any(".." in name or name.startswith("/") for name in names):
        raise ChisimError(f"the encoder {source} names weights outside its own folder")
    return [str(PurePosixPath(model).parent / name) for name in sorted(names)]
