title: The number of words
extends: ../common/paper-rows.yaml
grid:
  dataset: [hierarchical, hardware, lingspam]
  preprocessing.select.top: [100, 250, 500, 1000, 2000, 4000]
