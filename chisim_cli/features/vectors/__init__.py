"""Texts as dense vectors: from χ-Sim, from LSA or from an encoder."""
