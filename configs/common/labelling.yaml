# Labelling replayed: one model of words alone, and three ways to choose what it is told.
# Calibration changes no label, so it is left out.
protocol: {runs: 5}
methods:
  random: {algorithm: chisim_text, encoder: null, calibration_folds: 0, labelling: random}
  margin: {algorithm: chisim_text, encoder: null, calibration_folds: 0, labelling: margin}
  herding: {algorithm: chisim_text, encoder: null, calibration_folds: 0, labelling: herding}
grid:
  protocol.labels: [50, 100, 200, 500, 1000]
