title: Settings that could explain the low cells of M5 and NG3
extends: ../common/unsupervised.yaml
methods:
  cosine: null
  chisim-pruned-no-labels: null
  lsa-5: {algorithm: ward, distance: square, similarity: lsa, rank: 5}
  lsa-10: {algorithm: ward, distance: square, similarity: lsa, rank: 10}
  lsa-50: {algorithm: ward, distance: square, similarity: lsa, rank: 50}
  chisim-t2: {algorithm: ward, distance: square, n_iter: 2}
  chisim-t3: {algorithm: ward, distance: square, n_iter: 3}
  pruned-p0: {algorithm: ward, distance: square, power: 0.8}
  pruned-p0.8: {algorithm: ward, distance: square, power: 0.8, prune: 0.8}
protocol: {runs: 5}
grid:
  dataset: [m5, ng3]
  dataset.headers: [none, Subject]
