# What the sensitivity studies vary their settings on.
methods:
  chisim-l0-knn: {algorithm: chisim, decision: knn}
  chisim-l0-nc: {algorithm: chisim, decision: nearest_class}
  cosine-knn: {algorithm: cosine_knn}
