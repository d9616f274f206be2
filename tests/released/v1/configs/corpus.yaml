# The keys that need a public corpus.
extends: common/overlap
dataset: {corpus: reuters21578, classes: [acq, grain, wheat], per_class: 20, documents: 41, seed: 1}
protocol: {runs: 2}
methods: {kokm-poly: null, kokm-rbf-10: null, kokm-rbf-1e8: null, spectral-wsk: null, spectral-kmeans: null}
