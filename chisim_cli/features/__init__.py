"""Turn texts into words, sparse features and dense vectors. Nothing here needs labels.

Start with `archive`, which does that work once for all the fits on the same texts. It calls
`words` to split the texts, `counts` and `views` for sparse features, and `vectors` for dense ones.
"""
