title: Binary, count and TF-IDF weights
question: How much do the words' weights change χ-Sim's scores?
answer: They move them by many points on HIERARCHICAL, where TF-IDF is far better than the paper's
  binary weights.
extends: ../common/paper-rows.yaml
grid:
  dataset: [hierarchical, hardware, relpol, orthogonal, lingspam]
  preprocessing.weighting: [binary, count, tfidf]
