title: Groups and folds
metric: macro_f1
dataset: {path: ../authors.csv, group_column: author, separator: ";", quote: '"', encoding: utf-8, no_header: no}
protocol: {split: kfold, folds: 3}
published: {knn: 50 ± 2, Other: 61.5}
methods:
  knn: {algorithm: cosine_knn, tune: {n_neighbors: [1, 3]}, preprocessing: {stemming: none}}
  tfidf: {algorithm: tfidf_svm}
