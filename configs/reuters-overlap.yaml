title: Reuters stand-in
extends: common/overlap.yaml
dataset:
  corpus: reuters21578
  classes: [acq, crude, earn, grain, wheat]
  per_class: 20
  documents: 76
  seed: 0
