title: SIB-200, with all labels
extends: ../common/sib200.yaml
methods:
  chisim-text: {algorithm: chisim_text}
  words-only: {algorithm: chisim_text, encoder: null}
  tfidf-svm: {algorithm: tfidf_svm}
