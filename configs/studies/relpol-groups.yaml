title: RELPOL's two groups
question: How much does RELPOL's score depend on which two newsgroups are taken?
answer: It moves by several points, and is lowest for the two miscellaneous groups.
extends: ../common/paper-rows.yaml
dataset: relpol
grid:
  dataset.classes:
    christian / mideast: [soc.religion.christian, talk.politics.mideast]
    christian / politics.misc: [soc.religion.christian, talk.politics.misc]
    atheism / guns: [alt.atheism, talk.politics.guns]
    religion.misc / mideast: [talk.religion.misc, talk.politics.mideast]
    religion.misc / politics.misc: [talk.religion.misc, talk.politics.misc]
