# The overlapping methods that can take a whole corpus, as they form no documents × documents
# matrix.
extends: overlap.yaml
metric: omega
protocol: {runs: 5}
methods:
  kokm-poly: null
  kokm-rbf-10: null
  kokm-rbf-1e8: null
  kokm-wsk-subpoly: null
  kokm-linear-subpoly: null
  tfidf-nmf: {algorithm: tfidf_nmf}
  lsa-kmeans: {algorithm: lsa_kmeans}
  chisim-okm-no-chisim: {algorithm: chisim_okm, encoder: null, similarity: 0}
