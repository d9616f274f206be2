title: The share p pruned in unsupervised χ-Sim (k=0.8)
extends: ../common/unsupervised.yaml
methods: {cosine: null, lsa: null, chisim: null, chisim-pruned-no-labels: null}
grid:
  dataset: [m2, m5, m10]
  methods.chisim-pruned.prune: [0, 0.3, 0.6, 0.8]
