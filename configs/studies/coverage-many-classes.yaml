title: How often the intervals hold, with many classes
question: Do the 95% intervals of count and train hold the truth when there are many classes?
answer: Those of the shares hold it about as often as they promise or more often, and those of the
  accuracy do so on average.
extends: ../common/coverage.yaml
protocol: {runs: 10}
grid:
  dataset:
    20ng: {corpus: 20ng-bydate, fraction: 0.35, seed: 0}
    banking77: {corpus: banking77, fraction: 0.5, seed: 0}
  protocol.labels: [100, 200, 2000]
