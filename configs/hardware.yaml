title: HARDWARE
extends: common/classifiers.yaml
dataset:
  corpus: 20ng-bydate
  classes: [comp.sys.ibm.pc.hardware, comp.sys.mac.hardware]
  per_class: 400
