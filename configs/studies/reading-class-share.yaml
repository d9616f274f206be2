title: "A reading of the χ-Sim paper: with λ=0, the class word is a share of its document"
question: Would a class word that is a share of its document explain the χ-Sim paper's low cells?
answer: No, on held-out datasets it breaks more cells than it fixes.
methods:
  chisim-l0-knn: {algorithm: chisim, cross_class: 0, decision: knn}
  chisim-l0-nc: {algorithm: chisim, cross_class: 0, decision: nearest_class}
grid:
  dataset: [hierarchical, hierarchical-merged, hardware, relpol, orthogonal, lingspam]
  methods.*.label_share: [0.05, 0.1, 0.15, 0.2, 0.3]
