"""Users' files: a stream of documents from any format, and rows written to any."""
