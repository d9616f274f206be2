# The methods that `chisim run FILE` compares on a user's documents. The baselines get their own
# preprocessing, since the papers' would hold them back: its stop list drops words such as "who" and
# "not", and it keeps only 1,000 words.
# An option that sets a key of `preprocessing` sets it for all methods.
extends: classifiers.yaml
methods:
  cosine-knn:
    preprocessing: &all_words {stopwords: none, weighting: tfidf, select: none}
    tune: {n_neighbors: [3, 10, 30]}
  svm: {preprocessing: *all_words, C: [0.3, 1, 3, 10]}
  naive-bayes:
    preprocessing: {stopwords: none, select: none}
    tune: {alpha: [0.03, 0.3, 1]}
  # These three form a words × words matrix, so they still keep only the 1,000 best words.
  slsi: {preprocessing: &no_stop_list {stopwords: none}}
  aslsi: {preprocessing: *no_stop_list}
  hocrn: {preprocessing: *no_stop_list}
  chisim-text: {algorithm: chisim_text}
  tfidf-svm: {algorithm: tfidf_svm}
