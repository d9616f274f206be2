"""Made-up messages, and model-written passages to add to them."""

import random

from tests.helpers import subjects

FOOTERS = (
    "Warm wishes from the Larkspur Veterinary Clinic. Our surgery opens at eight on weekdays.",
    "This note is private. If you are not its addressee, kindly destroy every copy that you hold.",
    "Thornbury Rowing Club is a registered charity, and welcomes new members of all ages.",
)
NOTICE = (
    "The message below came through the members' portal. Nobody has checked who wrote it, so do"
    " not open its attachments. Reply within three working days, and file your answer under the"
    " member's number. Complaints go to the duty manager, who decides on any refund."
)


def messages(per_subject=40, seed=0):
    """Returns sentences on three subjects, and a label for each."""
    texts, labels = subjects(per_subject, seed=seed)
    return [f"{text}." for text in texts], [label for [label] in labels]


def with_footers(texts, footers=FOOTERS):
    return [f"{text}\n\n{footers[i % len(footers)]}" for i, text in enumerate(texts)]


def person(rng: random.Random):
    """A name that hardly ever comes twice."""
    parts = ("".join(rng.choices("bdklmnprst", k=3)) + "a" for _ in range(2))
    return " ".join(parts).title()
