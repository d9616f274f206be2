# What the studies of χ-Sim's own parameters vary them on.
methods:
  chisim-knn: {algorithm: chisim, decision: knn}
  chisim-nc: {algorithm: chisim, decision: nearest_class}
grid:
  dataset: [hierarchical, hardware, relpol, orthogonal, lingspam]
