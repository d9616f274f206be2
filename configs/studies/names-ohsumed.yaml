title: Ohsumed, from class names and a few labels
extends: ../common/names.yaml
dataset: ohsumed-single
methods:
  names: {classes: ../classes/ohsumed.txt}
