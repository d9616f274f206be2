"""Which languages some texts are in."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

from chisim_cli.base.arrays import evenly_spaced
from chisim_cli.features.stop_words import LANGUAGES

_SAMPLE = 400  # texts
_CHARACTERS = 300  # of each
_SURE = 0.8  # the probability from which a text counts


def language_shares(texts: Sequence[str]) -> dict[str, float]:
    """By ISO 639-1 code, the commonest first."""
    sample = [texts[row][:_CHARACTERS] for row in evenly_spaced(len(texts), at_most=_SAMPLE)]
    guesses = map(_identifier().classify, sample)
    votes = Counter(code for code, probability in guesses if probability > _SURE)
    if votes.total() < len(sample) / 2:  # each is too short to tell, but together they are not
        votes = Counter([language_of(" ".join(sample))])
    return {code: count / votes.total() for code, count in votes.most_common()}


def language_of(text: str) -> str:
    return _identifier().classify(text)[0]


def language_name(code: str) -> str:
    """In English, or else the code itself."""
    return next((name.title() for name, own in LANGUAGES.items() if own == code), f"'{code}'")


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # The others are mostly dialects, which would split their language's votes.
    identifier.set_languages(sorted({code for code in identifier.labels if len(code) == 2}))
    return identifier
