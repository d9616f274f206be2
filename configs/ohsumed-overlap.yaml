title: Ohsumed stand-in
extends: common/overlap.yaml
dataset:
  corpus: ohsumed
  classes: [C01, C02, C03, C04, C05]
  per_class: 20
  documents: 83
  seed: 0
