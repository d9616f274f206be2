title: LINGSPAM
extends: common/classifiers.yaml
dataset:
  corpus: lingspam
  fraction: 0.2
