task: multilabel
dataset: {path: ../authors.csv, split_column: part, keep_repeats: yes}
methods:
  svm: {algorithm: svm, C: 10}
  tfidf: {algorithm: chisim_cli.methods.classification.tfidf_svm.TfidfSVM, C: 10}
grid:
  protocol.train_per_class: [5, 100]
protocol: {runs: 2}
