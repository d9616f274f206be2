title: NG1
extends: common/unsupervised.yaml
dataset:
  classes:
    - rec.sport.baseball
    - rec.sport.hockey
  per_class: 200
