title: All of Ohsumed, in 23 clusters
question: Which clustering method best finds the categories of all of Ohsumed?
answer: None finds them well, but spectral-okm and chisim-okm lead, and the paper's methods do no
  better than chance.
extends: ../common/whole-corpus.yaml
dataset: {corpus: ohsumed}
