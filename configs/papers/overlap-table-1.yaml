title: "Overlapping-clustering paper, Table 1: pair scores on a Reuters stand-in"
source: Ben N'Cir, Zenned and Essoussi, Non-disjoint grouping of text documents based Word Sequence Kernel
unit: fraction
notes:
  - Measured on a seeded stand-in of 76 Reuters-21578 stories. The paper names neither documents nor categories, and used a speech transcription.
caveats:
  - The power p of the added KOKM rows was picked for nearness to the paper's WSK row.
corner: Methods
marked: F-measure in its column
columns:
  - {label: "Precision, stemmed", group: With stemming, heading: Precision,
     experiment: reuters-overlap, metric: precision}
  - {label: "Recall, stemmed", group: With stemming, heading: Recall,
     experiment: reuters-overlap, metric: recall}
  - {label: "F, stemmed", group: With stemming, heading: F-measure,
     experiment: reuters-overlap, metric: f_measure}
  - {label: "Precision, unstemmed", group: Without stemming, heading: Precision,
     experiment: reuters-overlap-unstemmed, metric: precision}
  - {label: "Recall, unstemmed", group: Without stemming, heading: Recall,
     experiment: reuters-overlap-unstemmed, metric: recall}
  - {label: "F, unstemmed", group: Without stemming, heading: F-measure,
     experiment: reuters-overlap-unstemmed, metric: f_measure}
rows:
  - label: OKM
    method: okm
    published: [0.275 ± 0.01, 0.968 ± 0.03, 0.429 ± 0.01, 0.275 ± 0.01, 0.968 ± 0.03, 0.429 ± 0.01]
  - label: KOKMφ (linear)
    method: kokm-linear
    published: [0.275 ± 0.01, 0.955 ± 0.04, 0.427 ± 0.02, 0.275 ± 0.01, 0.958 ± 0.04, 0.428 ± 0.01]
  - label: KOKMφ (polynomial)
    method: kokm-poly
    published: [0.275 ± 0.01, 0.955 ± 0.04, 0.427 ± 0.01, 0.275 ± 0.01, 0.958 ± 0.04, 0.428 ± 0.01]
  - label: KOKMφ (RBF σ=10)
    method: kokm-rbf-10
    published: [0.274 ± 0.01, 0.965 ± 0.03, 0.426 ± 0.02, 0.274 ± 0.01, 0.968 ± 0.03, 0.427 ± 0.02]
  - label: KOKMφ (RBF σ=1e8)
    heading: KOKMφ (RBF σ=10⁸)
    method: kokm-rbf-1e8
    published: [0.275 ± 0.01, 0.955 ± 0.05, 0.427 ± 0.02, 0.275 ± 0.01, 0.958 ± 0.04, 0.428 ± 0.01]
  - label: KOKM with WSK
    method: kokm-wsk
    published: [0.499 ± 0.04, 0.670 ± 0.12, 0.569 ± 0.04, 0.458 ± 0.05, 0.698 ± 0.02, 0.553 ± 0.04]
  - {label: "KOKM with WSK, subpolynomial p=0.3", heading: "KOKM with WSK, p=0.3", method: kokm-wsk-subpoly}
  - {label: "KOKMφ (linear), subpolynomial p=0.5", heading: "KOKMφ (linear), p=0.5", method: kokm-linear-subpoly}
  - {label: All in one cluster, method: one-cluster}
  - {label: Spectral OKM, method: spectral-okm}
  - {label: Spectral OKM with WSK, method: spectral-wsk}
  - {label: Spectral k-means, method: spectral-kmeans}
  - {label: chisim-okm, method: chisim-okm}
  - {label: Thresholded NMF, method: nmf}
