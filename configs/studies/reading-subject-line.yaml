title: "A reading of the unsupervised paper: the subject line is kept"
question: Would keeping the subject line explain the low cells of unsupervised χ-Sim?
answer: No, it lifts the low cells, but it also lifts those that were right.
extends: ../common/unsupervised.yaml
methods: {chisim-pruned-no-labels: null}
grid:
  dataset: [m2, m5, m10, ng1, ng2, ng3]
  dataset.headers: [Subject]
  methods.lsa.rank: [10, 20, 30, 50]
