# The classifiers that read raw text, and so ignore `preprocessing`.
methods:
  chisim-text: {algorithm: chisim_text}
  tfidf-svm: {algorithm: tfidf_svm}
