title: The power p, and whether word order helps; each run has a draw of its own
task: clustering
protocol: {runs: 30}
methods:
  word-pairs: {algorithm: kokm, kernel: wsk}
  word-counts: {algorithm: kokm, kernel: wsk, length: 1}
  tfidf: {algorithm: kokm, kernel: linear}
grid:
  dataset: [reuters-overlap, ohsumed-overlap]
  dataset.seed: [null]
  methods.*.subpolynomial: [0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1]
