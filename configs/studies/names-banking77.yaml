title: BANKING77, from class names and a few labels
extends: ../common/names.yaml
dataset: banking77
methods:
  names: {classes: ../classes/banking77.txt}
grid:
  protocol.train_per_class: [0, 1, 5, 10, 50]
published:  # Zhang et al., EMNLP 2021; and Lin et al., EACL 2023, with texts written by a large model
  USE+ConveRT: {5: 77.75, 10: 85.19}
  CPFT: {5: 80.86, 10: 87.20}
  ICDA: {5: 84.01, 10: 89.79}
