title: "A reading of the clustering paper: the word sequence kernel is raised to a power"
question: Would a power on the kernel explain the clustering paper's scores with stemming?
answer: In part, since it lifts the F-measure on Reuters to about the published one, and changes it
  little on Ohsumed.
task: clustering
methods:
  kokm-wsk: {algorithm: kokm, kernel: wsk, length: 2, decay: 0.9}
grid:
  dataset: [reuters-overlap, ohsumed-overlap]
  methods.*.sum_lengths: [false, true]
  methods.*.subpolynomial: [0.05, 0.1, 0.15, 0.2, 0.3, 0.5]
