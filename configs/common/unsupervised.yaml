# The protocol of Hussain, Bisson and Grimal (2010). Its choice of words uses the labels.
task: clustering
metric: micro_precision
dataset: {corpus: 20ng-bydate, headers: none, single_label: true}
preprocessing:
  stemming: none
  weighting: count
  select: {by: mutual_info, top: 2000}
methods:
  cosine: {algorithm: ward, similarity: cosine}
  lsa: {algorithm: ward, similarity: lsa}
  chisim: {algorithm: ward, similarity: chisim}
  chisim-pruned: {algorithm: ward, similarity: chisim, power: 0.8, prune: 0.6}
