# The methods and datasets shared by the studies that vary χ-Sim's own parameters.
methods:
  chisim-knn: {algorithm: chisim, decision: knn}
  chisim-nc: {algorithm: chisim, decision: nearest_class}
grid:
  dataset: [hierarchical, hardware, relpol, orthogonal, lingspam]
