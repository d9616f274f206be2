title: BANKING77, by the number of labels and how they are chosen
extends: ../common/labelling.yaml
dataset: banking77
