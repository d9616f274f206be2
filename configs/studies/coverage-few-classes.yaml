title: How often the intervals hold, with few classes
question: Do the 95% intervals of count and train hold the truth when there are few classes?
answer: Those of the shares hold it about as often as they promise or more often, and those of the
  accuracy do so on average.
extends: ../common/coverage.yaml
protocol: {runs: 40}  # a trial gives only one interval for each class
grid:
  dataset:
    emotions: {corpus: emotions}
    r8: {corpus: reuters-r52, classes: [acq, crude, earn, grain, interest, money-fx, ship, trade]}
  protocol.labels: [100, 200, 2000]
