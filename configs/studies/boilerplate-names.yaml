title: SIB-200 in English, with boilerplate, from the class names alone
question: Do footers, signatures or a long notice harm a model that learns from class names?
answer: No, they are cut out and it does as well as on the clean texts, but footers and the notice
  cost much if they are kept.
dataset: {corpus: sib200-eng, keep_repeats: yes}
protocol: {train_per_class: 0, runs: 1}
methods:
  names: {algorithm: chisim_text, classes: &classes ../classes/sib200.txt}
  keep-boilerplate: {algorithm: chisim_text, classes: *classes, keep_boilerplate: yes}
grid:
  dataset.boilerplate: [none, footers, signatures, notice]
