"""From documents to tokens and matrices."""
