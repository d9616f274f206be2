# The protocol of Hussain, Bisson and Grimal (2010). Its choice of words uses the labels.
# We picked the selection of words and the distance because their scores land near the paper's.
task: clustering
metric: micro_precision
dataset: {corpus: 20ng-bydate, headers: none, single_label: true}
preprocessing:
  stemming: none
  weighting: count
  select: {by: pointwise_mi, top: 2000, min_documents: 2, min_share: 0.0025}
methods:
  cosine: {algorithm: ward, distance: square, similarity: cosine}
  lsa: {algorithm: ward, distance: square, similarity: lsa}
  chisim: {algorithm: ward, distance: square, similarity: chisim}
  chisim-pruned: {algorithm: ward, distance: square, similarity: chisim, power: 0.8, prune: 0.6}
  chisim-pruned-no-labels:
    {algorithm: ward, distance: square, similarity: chisim, power: 0.8, prune: 0.6,
     preprocessing: {select: {by: frequency, top: 2000, min_documents: 2}}}
