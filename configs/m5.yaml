title: M5
extends: common/unsupervised.yaml
dataset:
  classes:
    - comp.graphics
    - rec.motorcycles
    - rec.sport.baseball
    - sci.space
    - talk.politics.mideast
  per_class: 100
