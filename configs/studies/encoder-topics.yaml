title: chisim-okm with all-MiniLM-L6-v2
task: clustering
metric: omega
protocol: {runs: 1}
methods:
  chisim-okm: {algorithm: chisim_okm}
  with-encoder: {algorithm: chisim_okm, encoder: sentence-transformers/all-MiniLM-L6-v2}
  bertopic: {algorithm: bertopic}
grid:
  dataset:  # mostly the benchmarks' texts, so that the two studies share their vectors
    r8: r8
    ohsumed-single: {corpus: ohsumed, single_label: yes}
    20ng-sample: {corpus: 20ng-bydate, part: test, per_class: 50, seed: 0}
