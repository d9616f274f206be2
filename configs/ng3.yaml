title: NG3
extends: common/unsupervised.yaml
dataset:
  classes:
    - comp.os.ms-windows.misc
    - comp.windows.x
    - misc.forsale
    - rec.motorcycles
    - sci.crypt
    - sci.space
    - talk.politics.mideast
    - talk.religion.misc
  per_class: 200
