title: The quoted baselines with fewer training documents; a 20% sample has 100 of each group
methods:
  slsi: {algorithm: slsi}
  aslsi: {algorithm: aslsi}
  hocrn: {algorithm: hocrn}
  svm: {algorithm: svm}
protocol: {runs: 3}
grid:
  dataset: [hierarchical, hardware, relpol, orthogonal, lingspam]
  protocol.train_per_class: [25, 100]
