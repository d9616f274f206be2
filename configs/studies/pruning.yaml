title: The share p pruned in unsupervised χ-Sim (k=0.8)
question: Does pruning help unsupervised χ-Sim?
answer: No, light pruning changes almost nothing, and heavy pruning hurts.
extends: ../common/unsupervised.yaml
methods: {cosine: null, lsa: null, chisim: null, chisim-pruned-no-labels: null}
grid:
  dataset: [m2, m5, m10]
  methods.chisim-pruned.prune: [0, 0.3, 0.6, 0.8]
