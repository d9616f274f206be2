title: Headers kept, on HARDWARE; those of 20ng-19997 spell out the label
extends: ../common/paper-rows.yaml
dataset: hardware
grid:
  dataset.corpus: [20ng-bydate, 20ng-19997]
  dataset.headers: [none, Subject, all]
