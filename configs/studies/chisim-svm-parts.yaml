title: What each part of chisim-svm adds
question: What do χ-Sim's word similarities add to chisim-svm?
answer: They add something on HIERARCHICAL, and nothing on the other datasets, where the log-ratios
  alone do as well.
methods:
  svm: {algorithm: svm}
  similarities-only: {algorithm: chisim_svm, log_ratio_power: 0}
  log-ratios-only: {algorithm: chisim_svm, strength: 0}
  chisim-svm: {algorithm: chisim_svm}
grid:
  dataset: [hierarchical, hardware, relpol, orthogonal, lingspam]
