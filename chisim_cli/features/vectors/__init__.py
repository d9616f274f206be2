"""Turn texts into dense vectors, by χ-Sim, by LSA or with a pretrained encoder."""
