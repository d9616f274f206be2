# Published values are data for comparison. Nothing that computes a score reads these files.
title: "χ-Sim paper, Table 1: accuracy on five datasets"
source: Hussain and Bisson, Text Categorization Using Word Similarities Based on Higher Order Co-occurrences
unit: percent
metric: accuracy
confusion: [chisim-l0-knn, chisim-l0-nc, chisim-svm]
# Caveats stand under every table that has these scores, and under a run with a column's settings.
caveats:
  - &quoted The paper quotes SLSI, ASLSI, HOCRN and SVM from other work, on other splits.
  - RELPOL's groups and the headers kept were picked for nearness to the paper.
# The notes stand only on the table's page and in `run --details`.
notes:
  - SLSI, ASLSI and HOCRN are re-implemented from descriptions.
  - NC is the nearest class. The paper's caption calls these scores precision.
as_printed:
  - The paper prints deviations as fractions; its 0.01 is shown as 1.
columns:  # a label names a row or column in the CSV file, and a heading does in the table
  - {label: HIERARCHICAL, heading: Hierarchical, experiment: hierarchical}
  - {label: HARDWARE, heading: Hardware, experiment: hardware}
  - {label: RELPOL, heading: Relpol, experiment: relpol}
  - {label: ORTHOGONAL, heading: Orthogonal, experiment: orthogonal, caveats: [*quoted]}
  - {label: LINGSPAM, heading: Lingspam, experiment: lingspam, caveats: [*quoted]}
rows:
  - {label: χ-Sim (λ=1) + k-NN, method: chisim-l1-knn, published: [65.64 ± 1, 85.40 ± 1, 98.16 ± 0, 95.11 ± 0, 88.16 ± 6]}
  - {label: χ-Sim (λ=1) + NC, method: chisim-l1-nc, published: [76.66 ± 1, 86.17 ± 2, 97.83 ± 0, 93.18 ± 0, 87.78 ± 7]}
  - {label: χ-Sim (λ=0) + k-NN, method: chisim-l0-knn, published: [73.49 ± 1, 85.84 ± 1, 98.99 ± 0, 95.58 ± 0, 92.98 ± 6]}
  - {label: χ-Sim (λ=0) + NC, method: chisim-l0-nc, published: [76.99 ± 1, 87.13 ± 1, 98.48 ± 1, 93.78 ± 1, 98.03 ± 1]}
  - {label: k-NN + cosine, method: cosine-knn, published: [65.34 ± 1, 84.22 ± 1, 98.05 ± 1, 95.07 ± 1, 97.26 ± 1]}
  - {label: SLSI, method: slsi, from_another_paper: true, published: [null, "80.42", "93.89", null, "98.32"]}
  - {label: ASLSI, method: aslsi, from_another_paper: true, published: ["60.40", null, null, "95.20", null]}
  - {label: HOCRN, method: hocrn, from_another_paper: true, published: [null, "80.44", "93.93", null, null]}
  - {label: SVM, method: svm, from_another_paper: true, published: ["65.47", "78.83", "92.28", "94.27", "95.63"]}
  - {label: Naive Bayes, method: naive-bayes}
  - {label: χ-Sim SVM, method: chisim-svm}
