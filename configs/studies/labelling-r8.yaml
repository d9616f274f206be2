title: R8, by the number of labels and how they are chosen
question: Do chosen labels teach more than random ones on R8?
answer: Yes, at every number of labels, and 500 chosen ones are as good as 1,000 random ones.
extends: ../common/labelling.yaml
dataset: r8
