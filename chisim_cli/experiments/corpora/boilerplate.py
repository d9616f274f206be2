"""Add boilerplate to a clean corpus, as the dataset's key `boilerplate` asks.

All of it is model-written, and so are the names. Which passage a text gets depends on that text
alone, so it says nothing about the class.
"""

import random
from typing import Literal

Boilerplate = Literal["none", "footers", "signatures", "notice"]

_FOOTERS = (
    "Harrowgate Lane Surgery. This email and any files sent with it are meant only for the person"
    " named above. If that is not you, please tell us and then delete it.",
    "Join our summer reading club! Pick up a leaflet at any branch of the county library, or ask a"
    " member of staff for the dates.",
    "Pellam Freight Limited is registered in England and Wales. All goods are carried under our"
    " standard terms, of which you may request a copy.",
)
_SIGNATURES = (
    "Best regards,\n{name}\nCustomer Care",
    "Sent by {name} from a mobile device",
    "{name}, Regional Office, Tel. 01632 {number}",
)
_FIRST_NAMES = "Amara Bruno Chen Dalia Emil Farah Goran Hana Idris Jutta Kofi Lucia"
_LAST_NAMES = "Adeyemi Brandt Castillo Dubois Eriksen Fujita Gallagher Hosseini Iyer Jansen"
_NOTICE = (
    "Caution: this message came from outside the organisation, through the public enquiry service."
    " Do not follow its links or open its attachments unless you know the sender and were expecting"
    " to hear from them. We will never ask you for a password by email. If anything looks wrong,"
    " forward the message to the security desk and wait for their advice before you reply. Every"
    " enquiry must be acknowledged within two working days and closed within ten. Any personal"
    " details in it may be used only to deal with the enquiry itself, and must not be copied to"
    " private devices or shared with other bodies. Correspondence may be monitored for training and"
    " quality, and is archived for seven years. The original text of the enquiry begins below this"
    " line."
)


def with_boilerplate(text: str, kind: Boilerplate) -> str:
    """Return the text with one of three footers or short signatures, or after a long notice."""
    if kind == "none":
        return text
    if kind == "notice":
        return f"{_NOTICE}\n\n{text}"
    rng = random.Random(text)
    if kind == "footers":
        return f"{text}\n\n{rng.choice(_FOOTERS)}"
    name = f"{rng.choice(_FIRST_NAMES.split())} {rng.choice(_LAST_NAMES.split())}"
    signature = rng.choice(_SIGNATURES).format(name=name, number=rng.randrange(960_000, 961_000))
    return f"{text}\n\n{signature}"
