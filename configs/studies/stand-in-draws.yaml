title: KOKM on five draws of each stand-in; the tables have draw 0
extends: ../common/overlap.yaml
methods: {spectral-okm: null, spectral-wsk: null, spectral-kmeans: null, nmf: null, chisim-okm: null}
grid:
  dataset: [reuters-overlap, ohsumed-overlap]
  dataset.seed: [0, 1, 2, 3, 4]
