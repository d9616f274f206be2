title: Other choices for HIERARCHICAL's preprocessing; the thesis has 49.34 and 75.56 for the w=0 rows
methods:
  chisim-l1-knn: {algorithm: chisim, cross_class: 1, decision: knn}
  chisim-l1-nc: {algorithm: chisim, cross_class: 1, decision: nearest_class}
  chisim-l0-knn: {algorithm: chisim, decision: knn}
  chisim-l0-nc: {algorithm: chisim, decision: nearest_class}
  cosine-knn: {algorithm: cosine_knn}
  w0-l0-knn: {algorithm: chisim, label_weight: 0, decision: knn}
  w0-l0-nc: {algorithm: chisim, label_weight: 0, decision: nearest_class}
grid:
  dataset: [hierarchical, hierarchical-merged]
  preprocessing:
    binary: {}
    counts: {weighting: count}
    TF-IDF: {weighting: tfidf}
    pointwise in 2+: {select: {by: pointwise_mi, min_documents: 2}}
    pointwise in 5+: {select: {by: pointwise_mi, min_documents: 5}}
    pointwise in 10+: {select: {by: pointwise_mi, min_documents: 10}}
    commonest: {select: {by: frequency}}
