title: chisim-okm with and without its encoder
question: Does the encoder help chisim-okm on long texts?
answer: In single runs, it helps on Ohsumed and 20 Newsgroups, and changes little on R8.
task: clustering
metric: omega
protocol: {runs: 1}
methods:
  chisim-okm: {algorithm: chisim_okm}
  words-only: {algorithm: chisim_okm, encoder: null}
  bertopic: {algorithm: bertopic}
grid:
  dataset:
    r8: r8
    ohsumed-single: {corpus: ohsumed, single_label: yes}
    20ng-sample: {corpus: 20ng-bydate, part: test, per_class: 50, seed: 0}
