title: The number of words
question: How much does the number of words change χ-Sim's scores?
answer: It moves them by up to about ten points, and the best number differs between the datasets.
extends: ../common/paper-rows.yaml
grid:
  dataset: [hierarchical, hardware, lingspam]
  preprocessing.select.top: [100, 250, 500, 1000, 2000, 4000]
