title: Few labels, and what χ-Sim's word similarities add
question: What does χ-Sim add to chisim-text when there are few labels?
answer: It adds most on 20 Newsgroups and least on Ohsumed, and its gain shrinks as the labels grow.
extends: ../common/text.yaml
protocol: {runs: 3}
methods:
  chisim-text: {encoder: null}
  no-similarity: {algorithm: chisim_text, encoder: null, similarity: 0}
grid:
  dataset:
    20ng: {corpus: 20ng-bydate, headers: Subject, keep_repeats: yes}
    r8: r8
    r52: r52
    ohsumed-single: ohsumed-single
  protocol.train_per_class: [3, 10, 50]
