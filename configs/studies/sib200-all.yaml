title: SIB-200, with all labels
question: Does the encoder help in other languages when there are labels?
answer: It helps in each language that it knows, and does no harm in Swahili, which it does not
  know.
extends: ../common/sib200.yaml
methods:
  chisim-text: {algorithm: chisim_text}
  words-only: {algorithm: chisim_text, encoder: null}
  tfidf-svm: {algorithm: tfidf_svm}
