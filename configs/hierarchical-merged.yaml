title: HIERARCHICAL, merged into two classes
extends: hierarchical.yaml
dataset:
  merge:
    comp:
      - comp.graphics
      - comp.os.ms-windows.misc
      - comp.sys.ibm.pc.hardware
      - comp.sys.mac.hardware
      - comp.windows.x
    rec: [rec.autos, rec.motorcycles, rec.sport.baseball, rec.sport.hockey]
