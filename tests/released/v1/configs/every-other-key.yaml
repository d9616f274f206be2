task: clustering
metric: omega
dataset: {path: ../example.csv, fraction: 0.5}
preprocessing: {stopwords: english, stemming: none, weighting: tfidf, select: {by: frequency, top: 300}}
protocol: {runs: 2}
methods:
  okm: {algorithm: okm, n_clusters: 3, init: k-means++, n_init: 2, max_iter: 20, tol: 1e-4, overlap_penalty: 0.2, random_state: 1}
  kokm: {algorithm: kokm, kernel: wsk, degree: 3, coef0: 0.5, sigma: 2, length: 2, decay: 0.8, normalize: no, sum_lengths: yes, medoid_exponent: 0, init: random, n_init: 2, max_iter: 20, tol: 1e-4}
  ward: {algorithm: ward, similarity: chisim, rank: 5, n_iter: 2, power: 0.8, prune: 0.3}
  spectral: {algorithm: spectral_okm, kernel: subwords, lead: 1, neighbors: 2, overlap_penalty: 0.2, n_init: 2}
  kmeans: {algorithm: spectral_kmeans, kernel: cosine, lead: 1, neighbors: 2, n_init: 2}
  nmf: {algorithm: nmf, threshold: 0.6}
  floor: one_cluster
