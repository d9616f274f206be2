# The methods of the overlapping-clustering paper's tables, followed by those that we added.
task: clustering
methods:
  okm: {algorithm: okm}
  kokm-linear: {algorithm: kokm, kernel: linear}
  kokm-poly: {algorithm: kokm, kernel: poly}
  kokm-rbf-10: {algorithm: kokm, kernel: rbf, sigma: 10}
  kokm-rbf-1e8: {algorithm: kokm, kernel: rbf, sigma: 1e8}
  kokm-wsk: {algorithm: kokm, kernel: wsk, length: 2, decay: 0.9}
  kokm-wsk-subpoly: {algorithm: kokm, kernel: wsk, subpolynomial: 0.3}
  kokm-linear-subpoly: {algorithm: kokm, kernel: linear, subpolynomial: 0.5}
  one-cluster: {algorithm: one_cluster}
  spectral-okm: {algorithm: spectral_okm}
  spectral-wsk: {algorithm: spectral_okm, kernel: wsk}
  spectral-kmeans: {algorithm: spectral_kmeans}
  chisim-okm: {algorithm: chisim_okm, encoder: null}
  nmf: {algorithm: nmf}
