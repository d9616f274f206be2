title: M2
extends: common/unsupervised.yaml
dataset:
  classes:
    - talk.politics.mideast
    - talk.politics.misc
  per_class: 250
