"""What a message quotes of earlier ones, which is not its sender's words."""

from mailparser_reply import EmailReplyParser
from mailparser_reply.constants import MAIL_LANGUAGES

QUOTED_IN_HTML = (
    "blockquote, .gmail_quote, .yahoo_quoted, .moz-cite-prefix, #divRplyFwdMsg, #divRplyFwdMsg ~ *"
)

_PARSER = EmailReplyParser([code for code in MAIL_LANGUAGES if len(code) == 2])
# The library's patterns take time by the square of a line, so it is shown only so much.
_LONGEST_LINE = 200
_MOST_LINES = 500


def without_quoted_replies(body: str) -> str:
    """Answers between or below quoted lines stay."""
    lines = [line.strip() for line in body.split("\n")]
    text = "\n".join(line for line in lines if not line.startswith(">"))
    shown = "\n".join(line if len(line) <= _LONGEST_LINE else "…" for line in lines[:_MOST_LINES])
    for reply in _PARSER.read(shown).replies:
        opening = reply.headers.strip()  # such as "On Monday, Ann wrote:"
        if not opening or opening.startswith(">") or opening not in text:
            continue
        before, _, after = text.partition(opening)
        is_marked = reply.content.partition(opening)[2].lstrip().startswith(">")
        text = before + after if is_marked else before
    return text.strip()
