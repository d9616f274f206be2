title: "Overlapping-clustering paper, Table 2: pair scores on an Ohsumed stand-in"
source: Ben N'Cir, Zenned and Essoussi, Non-disjoint grouping of text documents based Word Sequence Kernel
unit: fraction
notes:
  - Measured on a seeded stand-in of 83 abstracts. The paper names neither documents nor categories.
caveats:
  - The power p of the added KOKM rows was picked for nearness to the paper's WSK row.
corner: Methods
marked: F-measure in its column
columns:
  - {label: "Precision, stemmed", group: With stemming, heading: Precision,
     experiment: ohsumed-overlap, metric: precision}
  - {label: "Recall, stemmed", group: With stemming, heading: Recall,
     experiment: ohsumed-overlap, metric: recall}
  - {label: "F, stemmed", group: With stemming, heading: F-measure,
     experiment: ohsumed-overlap, metric: f_measure}
  - {label: "Precision, unstemmed", group: Without stemming, heading: Precision,
     experiment: ohsumed-overlap-unstemmed, metric: precision}
  - {label: "Recall, unstemmed", group: Without stemming, heading: Recall,
     experiment: ohsumed-overlap-unstemmed, metric: recall}
  - {label: "F, unstemmed", group: Without stemming, heading: F-measure,
     experiment: ohsumed-overlap-unstemmed, metric: f_measure}
rows:
  - label: OKM
    method: okm
    published: [0.274 ± 0.03, 0.799 ± 0.36, 0.396 ± 0.04, 0.262 ± 0.04, 0.761 ± 0.32, 0.378 ± 0.02]
  - label: KOKMφ (linear)
    method: kokm-linear
    published: [0.297 ± 0.10, 0.798 ± 0.36, 0.417 ± 0.11, 0.297 ± 0.10, 0.795 ± 0.36, 0.416 ± 0.11]
  - label: KOKMφ (polynomial)
    method: kokm-poly
    published: [0.297 ± 0.10, 0.798 ± 0.35, 0.417 ± 0.10, 0.297 ± 0.10, 0.795 ± 0.36, 0.417 ± 0.11]
  - label: KOKMφ (RBF σ=10)
    method: kokm-rbf-10
    published: [0.248 ± 0.01, 0.980 ± 0.02, 0.396 ± 0.01, 0.248 ± 0.01, 0.983 ± 0.02, 0.396 ± 0.01]
  - label: KOKMφ (RBF σ=1e8)
    heading: KOKMφ (RBF σ=10⁸)
    method: kokm-rbf-1e8
    published: [0.262 ± 0.04, 0.835 ± 0.40, 0.385 ± 0.03, 0.260 ± 0.04, 0.840 ± 0.40, 0.383 ± 0.03]
  - label: KOKM with WSK
    method: kokm-wsk
    published: [0.308 ± 0.03, 0.696 ± 0.08, 0.421 ± 0.02, 0.312 ± 0.02, 0.641 ± 0.06, 0.420 ± 0.03]
  - {label: "KOKM with WSK, subpolynomial p=0.3", heading: "KOKM with WSK, p=0.3", method: kokm-wsk-subpoly}
  - {label: "KOKMφ (linear), subpolynomial p=0.5", heading: "KOKMφ (linear), p=0.5", method: kokm-linear-subpoly}
  - {label: All in one cluster, method: one-cluster}
  - {label: Spectral OKM, method: spectral-okm}
  - {label: Spectral OKM with WSK, method: spectral-wsk}
  - {label: Spectral k-means, method: spectral-kmeans}
  - {label: chisim-okm, method: chisim-okm}
  - {label: Thresholded NMF, method: nmf}
