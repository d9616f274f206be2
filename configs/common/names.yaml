# A learning curve, from class names alone to many labels.
# A study that extends this file gives the method `names` its `classes`.
# Calibration is left out, to save its time.
protocol: {runs: 3}
methods:
  names: {algorithm: chisim_text, calibration_folds: 0}
  labels-only: {algorithm: chisim_text, calibration_folds: 0}
  tfidf-svm: {algorithm: tfidf_svm}
grid:
  protocol.train_per_class: [0, 1, 3, 10, 50]
