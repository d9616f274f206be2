title: Choices that could explain LINGSPAM's nearest-class score; the paper has 98.03 with λ=0
methods:
  chisim-l1-nc: {algorithm: chisim, cross_class: 1, decision: nearest_class}
  chisim-l0-nc: {algorithm: chisim, decision: nearest_class}
  chisim-l0-knn: {algorithm: chisim, decision: knn}
grid:
  dataset: [lingspam]
  preprocessing:
    as in the table: {}
    no stop list: {stopwords: none}
    250 words: {select: {top: 250}}
    4000 words: {select: {top: 4000}}
    pointwise in 5+: {select: {by: pointwise_mi, min_documents: 5}}
    counts: {weighting: count}
    TF-IDF: {weighting: tfidf}
