extends: every-key.yaml
methods: {slsi: null, aslsi: null, hocrn: null, chisim-svm: null, svm: null, by-name: null, by-module: null}
grid:
  preprocessing.weighting: [binary, tfidf]
  methods.*.n_neighbors: {one: 1, three: 3}
