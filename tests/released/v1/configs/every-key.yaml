# With every-other-key.yaml, each key of format version 1. Both run on data/example.csv.
title: Every key
task: classification
metric: macro_f1
dataset:
  path: ../example.csv
  classes: [astronomy, baking, cycling]
  merge: {home: [baking, cycling]}
  per_class: 24
  seed: 3
  single_label: yes
  headers: [Subject]
  text_column: text
  label_column: label
  label_separator: ";"
preprocessing:
  stopwords: stop.txt
  stemming: english
  weighting: count
  select: {by: mutual_info, top: 200}
protocol: {runs: 3, seed: 7, test_fraction: 0.25, split: random, train_per_class: 12}
methods:
  chisim: {algorithm: chisim, label_weight: 1, cross_class: 0.5, n_iter: 2, decision: nearest_class, n_neighbors: 2}
  cosine: {algorithm: cosine_knn, n_neighbors: 5}
  svm: {algorithm: svm, C: [1, 3], cv: 2, random_state: 1}
  slsi: {algorithm: slsi, sprinkle: 2, rank: [5, 10], n_neighbors: 2, cv: 2, random_state: 1}
  aslsi: {algorithm: aslsi, sprinkle: 2, rank: 5, n_neighbors: 2, cv: 2, random_state: 1}
  hocrn: {algorithm: hocrn, sprinkle: 2, n_neighbors: 2, generations: 1, cv: 2, random_state: 1}
  bayes: {algorithm: naive_bayes, alpha: 0.5}
  chisim-svm: {algorithm: chisim_svm, strength: [0, 1], C: 1, log_ratio_power: 1, label_weight: 1, cross_class: 0, n_iter: 1, cv: 2, random_state: 1}
  logistic: {algorithm: sklearn.linear_model.LogisticRegression, C: 10}
  by-name: chisim_cli.CosineKNN
  by-module: chisim_cli.methods.cosine_knn.CosineKNN
