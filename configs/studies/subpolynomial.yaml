title: The power p, and whether word order helps; each run has a draw of its own
question: Does word order help once the kernel is raised to a power?
answer: No, with each kernel at its best power, pairs of words do no better than single words.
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
