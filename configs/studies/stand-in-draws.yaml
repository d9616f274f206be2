title: KOKM on five draws of each stand-in; the tables have draw 0
question: Would the clustering paper's methods do better on other draws of the stand-ins?
answer: No, on every draw their F-measure is about that of putting all documents in one cluster.
extends: ../common/overlap.yaml
methods: {spectral-okm: null, spectral-wsk: null, spectral-kmeans: null, nmf: null, chisim-okm: null}
grid:
  dataset: [reuters-overlap, ohsumed-overlap]
  dataset.seed: [0, 1, 2, 3, 4]
