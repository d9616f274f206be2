title: Ohsumed, by the number of labels and how they are chosen
question: Do chosen labels teach more than random ones on Ohsumed?
answer: Yes, at every number of labels, but 500 chosen ones do not match 1,000 random ones.
extends: ../common/labelling.yaml
dataset: ohsumed-single
