"""What the commands answer about each document."""

from typing import Any

from chisim_cli.corpora.documents import Document

Rows = list[dict[str, Any]]

_EXCERPT = 60


def answer(document: Document, **answers: Any) -> dict[str, Any]:
    excerpt = document.text[:_EXCERPT] + "…" * (len(document.text) > _EXCERPT)
    return {"document": document.name, **answers, "text": excerpt}
