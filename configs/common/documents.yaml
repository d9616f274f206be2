# What `chisim run FILE` compares.
extends: classifiers.yaml
methods:
  chisim-text: {algorithm: chisim_text}
  tfidf-svm: {algorithm: tfidf_svm}
