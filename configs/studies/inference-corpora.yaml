title: Shares and regressions from a random sample of two more corpora
question: Do the intervals of count and regress hold the truth with several classes, of which some are
  rare or easy to predict?
answer: They hold it about as often as they promise, and more often where a group has few labels.
extends: ../common/inference.yaml
protocol: {runs: 4}
methods:
  text-by-group: {algorithm: chisim_text, labelling: groups}
grid:
  dataset:
    emotions: {corpus: emotions}
    r8: {corpus: reuters-r52, classes: [acq, crude, earn, grain, interest, money-fx, ship, trade], part: train}
  protocol.labels: [200, 500]
