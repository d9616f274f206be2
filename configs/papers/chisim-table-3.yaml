title: "χ-Sim paper, Table 3: running time in seconds"
source: Hussain and Bisson, Text Categorization Using Word Similarities Based on Higher Order Co-occurrences
unit: seconds
corner: Datasets
caveats:
  - Published times are for MATLAB on a 2.4 GHz Core 2 Duo, so there is no verdict.
  - Ours are for λ=0, and count the making of the class vectors as training; the paper counts it as testing.
columns:
  - {label: Train, method: chisim-l0-knn, metric: fit_seconds}
  - {label: "Test, k-NN", group: Test, heading: χ-Sim + k-NN, method: chisim-l0-knn, metric: predict_seconds}
  - {label: "Test, NC", group: Test, heading: χ-Sim + NC, method: chisim-l0-nc, metric: predict_seconds}
rows:
  - {label: HIERARCHICAL, experiment: hierarchical, published: ["2.14", "0.61", "0.11"]}
  - {label: HARDWARE, experiment: hardware, published: ["2.61", "0.52", "0.18"]}
  - {label: RELPOL, experiment: relpol, published: ["1.28", "0.29", "0.10"]}
  - {label: ORTHOGONAL, experiment: orthogonal, published: ["0.92", "0.19", "0.09"]}
  - {label: LINGSPAM, experiment: lingspam, published: ["0.85", "0.15", "0.11"]}
