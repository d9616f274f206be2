# Compares three ways to choose which documents to label, with the corpus's labels as the answers.
# All three train the same classifier, without an encoder.
# Calibration changes no label, so it is left out.
protocol: {runs: 5}
methods:
  random: {algorithm: chisim_text, encoder: null, calibration_folds: 0, labelling: random}
  margin: {algorithm: chisim_text, encoder: null, calibration_folds: 0, labelling: margin}
  herding: {algorithm: chisim_text, encoder: null, calibration_folds: 0, labelling: herding}
grid:
  protocol.labels: [50, 100, 200, 500, 1000]
