title: Ohsumed, by the number of labels and how they are chosen
extends: ../common/labelling.yaml
dataset: ohsumed-single
