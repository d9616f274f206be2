title: Other choices of the words selected and Ward's distance
question: How much does unsupervised χ-Sim depend on the selection of words and on Ward's distance?
answer: It depends greatly on the selection, where pointwise mutual information is far better than
  the average one, and less on the distance.
extends: ../common/unsupervised.yaml
methods: {chisim-pruned-no-labels: null}
protocol: {runs: 2}
grid:
  dataset: [m2, m5, m10, ng1, ng2, ng3]
  methods.*.distance: [square, plain, root]
  preprocessing.select:
    pointwise in 0.25%: {by: pointwise_mi, top: 2000, min_documents: 2, min_share: 0.0025}
    pointwise in 2+: {by: pointwise_mi, top: 2000, min_documents: 2}
    average MI: {by: mutual_info, top: 2000}
