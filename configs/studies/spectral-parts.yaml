title: What each part of spectral-okm adds, on the stand-ins and on four more draws of each
question: Does spectral-okm's lead on the stand-ins hold on other draws of the documents?
answer: It beats a single cluster on every draw of Reuters, but only on some draws of Ohsumed.
task: clustering
methods:
  tfidf-words: {algorithm: spectral_okm, kernel: cosine}
  subwords-no-lead: {algorithm: spectral_okm, lead: 0}
  spectral-okm: {algorithm: spectral_okm}
grid:
  dataset: [reuters-overlap, ohsumed-overlap]
  dataset.seed: [0, 1, 2, 3, 4]
