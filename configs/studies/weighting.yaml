title: Binary, count and TF-IDF weights
extends: ../common/paper-rows.yaml
grid:
  dataset: [hierarchical, hardware, relpol, orthogonal, lingspam]
  preprocessing.weighting: [binary, count, tfidf]
