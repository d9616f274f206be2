# The methods shared by the studies of how much a setting matters.
methods:
  chisim-l0-knn: {algorithm: chisim, decision: knn}
  chisim-l0-nc: {algorithm: chisim, decision: nearest_class}
  cosine-knn: {algorithm: cosine_knn}
