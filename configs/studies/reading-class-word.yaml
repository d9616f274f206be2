title: "A reading of the χ-Sim paper: the class word weighs more than the printed 2"
question: Would a heavier class word explain the χ-Sim paper's low cells?
answer: Hardly, since on held-out datasets it fixes only one cell, and it breaks others unless it is
  confined to λ=0.
methods:
  chisim-l1-knn: {algorithm: chisim, cross_class: 1, decision: knn}
  chisim-l1-nc: {algorithm: chisim, cross_class: 1, decision: nearest_class}
  chisim-l0-knn: {algorithm: chisim, cross_class: 0, decision: knn}
  chisim-l0-nc: {algorithm: chisim, cross_class: 0, decision: nearest_class}
grid:
  dataset: [hierarchical, hierarchical-merged, hardware, relpol, orthogonal, lingspam]
  methods.*.label_weight: [3, 4, 6, 8]
