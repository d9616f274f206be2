title: All of Ohsumed, in 23 clusters
extends: ../common/whole-corpus.yaml
dataset: {corpus: ohsumed}
