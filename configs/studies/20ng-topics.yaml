title: The test half of 20 Newsgroups, in 20 clusters
question: Which clustering method best finds the 20 newsgroups?
answer: chisim-okm does, by a wide margin over the baselines, and χ-Sim adds a little to it.
extends: ../common/whole-corpus.yaml
dataset: {corpus: 20ng-bydate, part: test}
methods: {okm: null, kokm-linear: null, kokm-wsk: null, spectral-kmeans: null}
