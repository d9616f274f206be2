title: "χ-Sim paper, Table 2: accuracy on HIERARCHICAL merged into two classes"
source: Hussain and Bisson, Text Categorization Using Word Similarities Based on Higher Order Co-occurrences
unit: percent
metric: accuracy
confusion: [chisim-l0-knn, chisim-l0-nc, chisim-svm]
marked: of all the methods that we ran on this dataset, shown here or not
caveats:
  - The headers kept were picked for nearness to the paper.
as_printed:
  - The paper prints deviations as fractions; its 0.01 is shown as 1.
columns:
  - {label: λ=1, experiment: hierarchical-merged}
  - {label: λ=0, experiment: hierarchical-merged}
rows:
  - {label: χ-Sim + k-NN, method: [chisim-l1-knn, chisim-l0-knn], published: [93.48 ± 3, 95.98 ± 1]}
  - {label: χ-Sim + NC, method: [chisim-l1-nc, chisim-l0-nc], published: [94.10 ± 1, 95.71 ± 1]}
