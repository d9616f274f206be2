# The methods that read text as it comes.
methods:
  chisim-text: {algorithm: chisim_text}
  tfidf-svm: {algorithm: tfidf_svm}
