title: The quoted baselines with fewer training documents; a 20% sample has 100 of each group
question: Would fewer training documents explain the low scores that the χ-Sim paper quotes for its
  baselines?
answer: They could, since the baselines score lower with fewer documents, and come near most of the
  quoted values at one of the two sizes.
methods:
  slsi: {algorithm: slsi}
  aslsi: {algorithm: aslsi}
  hocrn: {algorithm: hocrn}
  svm: {algorithm: svm}
protocol: {runs: 3}
grid:
  dataset: [hierarchical, hardware, relpol, orthogonal, lingspam]
  protocol.train_per_class: [25, 100]
