"""What `encoder` stands for. `auto` goes by the texts alone, and never by what can be had."""

import logging
import os
from collections.abc import Sequence

from chisim_cli.errors import ChisimError
from chisim_cli.features.distinct_texts import DistinctTexts
from chisim_cli.features.encoders.catalogue import ENGLISH, MULTILINGUAL, KnownEncoder
from chisim_cli.features.encoders.files import pinned
from chisim_cli.features.encoders.hub import UnreachableError
from chisim_cli.features.encoders.pins import Encoder
from chisim_cli.features.language import language_name, language_of
from chisim_cli.features.words import is_word, split
from chisim_cli.terminal import ALWAYS

_log = logging.getLogger(__name__)

AUTO = "auto"
_MOSTLY = 0.95  # of the texts


def encoder_name(given: str | None) -> str | None:
    """`auto`, None for no encoder, or a name. CHISIM_ENCODER can stand in for `auto`."""
    if given is not None and given.lower() == AUTO:
        given = os.environ.get("CHISIM_ENCODER") or AUTO
    if not given or given.lower() == "none":
        return None
    return AUTO if given.lower() == AUTO else given


def chosen_encoder(
    given: str | None, archive: DistinctTexts, class_texts: Sequence[str], why_none: str | None
) -> Encoder | None:
    """`why_none` is the model's reason, if it has one, for which `auto` should take none."""
    name = encoder_name(given)
    if name != AUTO:
        return pinned(name) if name else None
    if why_none:
        _log.info("Using no encoder: %s", why_none, extra=ALWAYS)
        return None
    known, why = _by_language(archive, class_texts)
    _log.info("Using the encoder %s (%d MB): %s", known.name, known.megabytes, why, extra=ALWAYS)
    if class_texts and (unknown := _unknown_language(archive)):
        _log.info(
            "The encoder does not know %s, so class names cannot be trusted: label some documents",
            language_name(unknown),
            extra=ALWAYS,
        )
    try:
        return pinned(f"sentence-transformers/{known.name}")
    except UnreachableError as error:
        raise ChisimError(f"{error}\nTo go by the words alone, give --encoder none.") from error


def _by_language(archive: DistinctTexts, class_texts: Sequence[str]) -> tuple[KnownEncoder, str]:
    shares = archive.languages
    if shares.get("en", 0) < _MOSTLY:
        commonest, share = next(iter(shares.items()))
        languages = language_name(commonest) if share >= _MOSTLY else "several languages"
        return MULTILINGUAL, f"the texts are in {languages}"
    if _are_foreign(class_texts, archive):
        return MULTILINGUAL, "the texts are in English, but the class names are not"
    return ENGLISH, "the texts are in English"


def _are_foreign(class_texts: Sequence[str], english: DistinctTexts) -> bool:
    """A few names are too little for the identifier, so most of their words must be new too."""
    names = ", ".join(class_texts)
    words = {word for word in split(names) if is_word(word)}
    new = words.difference(english.words.spellings)
    return len(new) > len(words) / 2 and language_of(names) != "en"


def _unknown_language(archive: DistinctTexts) -> str | None:
    """The commonest that the encoders were not trained on, if most texts are in such."""
    unknown = {
        x: share for x, share in archive.languages.items() if x not in MULTILINGUAL.languages
    }
    return next(iter(unknown)) if sum(unknown.values()) > 0.5 else None
