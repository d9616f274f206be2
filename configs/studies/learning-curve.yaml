title: Learning curve
methods:
  chisim-l0-nc: {algorithm: chisim, decision: nearest_class}
  svm: {algorithm: svm}
  naive-bayes: {algorithm: naive_bayes}
  chisim-svm: {algorithm: chisim_svm}
grid:
  dataset: [hierarchical, hardware, orthogonal]
  protocol.train_per_class: [5, 10, 25, 50, 100, 200]
