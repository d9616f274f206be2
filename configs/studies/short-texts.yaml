title: Short English texts, with all labels
question: Does the encoder help chisim-text on short texts with all labels?
answer: Yes, it adds a few points, and skipping it where the words leave no doubt costs almost
  nothing.
extends: ../common/text.yaml
methods:
  no-cascade: {algorithm: chisim_text, cascade: no}
  words-only: {algorithm: chisim_text, encoder: null}
grid:
  dataset:
    banking77: {corpus: banking77, keep_repeats: yes}
    emotions: {corpus: emotions, keep_repeats: yes}
