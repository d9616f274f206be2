title: BANKING77's test questions, in 77 clusters
question: Which clustering method best finds the topics of short questions?
answer: BERTopic's recipe with k-means is a little ahead of chisim-okm, and the methods without an
  encoder are far behind.
task: clustering
metric: accuracy
protocol: {runs: 5}
dataset: {corpus: banking77, part: test}
methods:
  chisim-okm: {algorithm: chisim_okm}
  chisim-okm-no-chisim: {algorithm: chisim_okm, similarity: 0}
  lsa-kmeans: {algorithm: lsa_kmeans}
  tfidf-nmf: {algorithm: tfidf_nmf}
  words-only: {algorithm: chisim_okm, encoder: null}
  bertopic: {algorithm: bertopic}
  bertopic-hdbscan: {algorithm: bertopic, clustering: hdbscan}
