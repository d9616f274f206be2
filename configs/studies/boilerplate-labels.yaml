title: SIB-200 in English, with boilerplate, from ten labels a class
question: Do footers, signatures or a long notice harm a model that learns from a few labels?
answer: No, they are cut out and it does as well as on the clean texts, but footers and the notice
  cost much if they are kept.
dataset: {corpus: sib200-eng, keep_repeats: yes}
protocol: {train_per_class: 10, runs: 3}
methods:
  chisim-text: {algorithm: chisim_text}
  keep-boilerplate: {algorithm: chisim_text, keep_boilerplate: yes}
  tfidf-svm: {algorithm: tfidf_svm}
grid:
  dataset.boilerplate: [none, footers, signatures, notice]
