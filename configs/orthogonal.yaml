title: ORTHOGONAL
extends: common/classifiers.yaml
dataset:
  corpus: reuters21578
  classes: [acq, crude, earn]
  per_class: 500
