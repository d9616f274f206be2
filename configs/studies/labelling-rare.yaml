title: The share of a rare class of R8 that is found, by the number of documents read
question: Does `label` find the documents of a rare class sooner than reading at random?
answer: Yes, after 200 documents it has found over three quarters of them, and random reading under a
  tenth.
metric: rare_found
dataset:
  corpus: reuters-r52
  classes: [acq, crude, earn, grain, interest, money-fx, ship, trade]
  merge: {other: [acq, crude, earn, grain, money-fx, ship, trade]}
protocol: {runs: 3}
methods:
  random: {algorithm: chisim_text, encoder: null, calibration_folds: 0, labelling: random}
  herding: {algorithm: chisim_text, encoder: null, calibration_folds: 0, labelling: herding}
grid:
  protocol.labels: [100, 200, 400]
