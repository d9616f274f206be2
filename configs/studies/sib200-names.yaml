title: SIB-200, from the English class names alone
question: Can English class names alone label texts in other languages?
answer: Yes, on average as well as GPT-4 does, except in Swahili, which the encoder does not know.
extends: ../common/sib200.yaml
protocol: {train_per_class: 0, runs: 1}
methods:
  names: {algorithm: chisim_text, classes: &classes ../classes/sib200.txt}
  nearest-name: {algorithm: chisim_text, classes: *classes, spreading: none}
  no-chisim: {algorithm: chisim_text, classes: *classes, similarity: 0}
  words-only: {algorithm: chisim_text, classes: *classes, encoder: null}
published:  # recounted from the replies in SIB-200's repository, by the first class that each names
  GPT-4: {eng: 81.4, deu: 83.8, spa: 83.8, rus: 84.8, arb: 81.4, hin: 81.9, zho: 81.9, tha: 78.9, swh: 77.0}
