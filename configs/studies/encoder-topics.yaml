title: chisim-okm with all-MiniLM-L6-v2
task: clustering
metric: omega
protocol: {runs: 1}
methods:
  chisim-okm: {algorithm: chisim_okm}
  with-encoder: {algorithm: chisim_okm, encoder: sentence-transformers/all-MiniLM-L6-v2}
grid:
  dataset: [reuters-top10, ohsumed-all, 20ng-topics]
