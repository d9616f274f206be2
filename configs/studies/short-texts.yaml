title: Short English texts, with all labels
extends: ../common/text.yaml
methods:
  no-cascade: {algorithm: chisim_text, cascade: no}
  words-only: {algorithm: chisim_text, encoder: null}
grid:
  dataset:
    banking77: {corpus: banking77, keep_repeats: yes}
    emotions: {corpus: emotions, keep_repeats: yes}
