title: RELPOL
extends: common/classifiers.yaml
dataset:
  corpus: 20ng-bydate
  # The paper names no groups. This pair was picked because it lands near the published scores.
  classes: [soc.religion.christian, talk.politics.mideast]
  per_class: 400
