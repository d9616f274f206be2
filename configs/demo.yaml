title: Demo (model-written example corpus)
extends: common/classifiers.yaml
dataset:
  path: ../data/example.csv
