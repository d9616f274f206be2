title: What each part of chisim-text adds, with all labels
question: Which parts of chisim-text matter when it has all labels?
answer: The log-ratios matter most, and χ-Sim's word vectors add almost nothing.
methods:
  chisim-text: {algorithm: chisim_text}
  no-words: {algorithm: chisim_text, words: 0}
  no-lead: {algorithm: chisim_text, lead: 0}
  no-pairs: {algorithm: chisim_text, pairs: 0}
  no-spelling: {algorithm: chisim_text, spelling: 0}
  no-log-ratios: {algorithm: chisim_text, log_ratio_power: 0}
  with-similarity: {algorithm: chisim_text, similarity: 0.4}
grid:
  dataset: [r8, r52, ohsumed-single, 20ng]
