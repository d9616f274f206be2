title: R8, from class names and a few labels
extends: ../common/names.yaml
dataset: r8
methods:
  names: {classes: ../classes/r8.txt}
