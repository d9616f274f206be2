title: R8, by the number of labels and how they are chosen
extends: ../common/labelling.yaml
dataset: r8
