title: The test half of 20 Newsgroups, in 20 clusters
extends: ../common/whole-corpus.yaml
dataset: {corpus: 20ng-bydate, part: test}
methods: {okm: null, kokm-linear: null, kokm-wsk: null, spectral-kmeans: null}
