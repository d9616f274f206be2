title: How often the intervals hold, with few classes
extends: ../common/coverage.yaml
protocol: {runs: 40}  # a trial gives only one interval for each class
grid:
  dataset:
    emotions: {corpus: emotions}
    r8: {corpus: reuters-r52, classes: [acq, crude, earn, grain, interest, money-fx, ship, trade]}
  protocol.labels: [100, 200, 2000]
