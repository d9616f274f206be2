# The methods of the χ-Sim paper's Table 1, followed by two that we added.
methods:
  chisim-l1-knn: {algorithm: chisim, cross_class: 1, decision: knn}
  chisim-l1-nc: {algorithm: chisim, cross_class: 1, decision: nearest_class}
  chisim-l0-knn: {algorithm: chisim, cross_class: 0, decision: knn}
  chisim-l0-nc: {algorithm: chisim, cross_class: 0, decision: nearest_class}
  cosine-knn: {algorithm: cosine_knn}
  slsi: {algorithm: slsi}
  aslsi: {algorithm: aslsi}
  hocrn: {algorithm: hocrn}
  svm: {algorithm: svm}
  naive-bayes: {algorithm: naive_bayes}
  chisim-svm: {algorithm: chisim_svm}
