title: HIERARCHICAL
extends: common/classifiers.yaml
dataset:
  corpus: 20ng-bydate
  classes:
    - comp.graphics
    - comp.os.ms-windows.misc
    - comp.sys.ibm.pc.hardware
    - comp.sys.mac.hardware
    - comp.windows.x
    - rec.autos
    - rec.motorcycles
    - rec.sport.baseball
    - rec.sport.hockey
  per_class: 500
