title: What each part of spectral-okm adds, on the stand-ins and on four more draws of each
task: clustering
methods:
  tfidf-words: {algorithm: spectral_okm, kernel: cosine}
  subwords-no-lead: {algorithm: spectral_okm, lead: 0}
  spectral-okm: {algorithm: spectral_okm}
grid:
  dataset: [reuters-overlap, ohsumed-overlap]
  dataset.seed: [0, 1, 2, 3, 4]
