title: Headers kept, on HARDWARE; those of 20ng-19997 spell out the label
question: How much do the messages' headers change the scores?
answer: The subject line adds a few points, and the full headers of 20ng-19997 give the label away.
extends: ../common/paper-rows.yaml
dataset: hardware
grid:
  dataset.corpus: [20ng-bydate, 20ng-19997]
  dataset.headers: [none, Subject, all]
