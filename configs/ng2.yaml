title: NG2
extends: common/unsupervised.yaml
dataset:
  classes:
    - comp.os.ms-windows.misc
    - comp.windows.x
    - rec.motorcycles
    - sci.crypt
    - sci.space
  per_class: 200
