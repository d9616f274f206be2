title: M10
extends: common/unsupervised.yaml
dataset:
  classes:
    - alt.atheism
    - comp.sys.mac.hardware
    - misc.forsale
    - rec.autos
    - rec.sport.hockey
    - sci.crypt
    - sci.electronics
    - sci.med
    - sci.space
    - talk.politics.guns
  per_class: 50
