title: Long texts with all labels, where chisim-text takes no encoder
question: Would an encoder help chisim-text on long texts with all labels?
answer: It would add little, and most on Ohsumed.
methods:
  chisim-text: {algorithm: chisim_text}
  with-encoder: {algorithm: chisim_text, encoder: all-MiniLM-L6-v2}
grid:
  dataset:
    r8: r8
    ohsumed-single: ohsumed-single
    20ng: {corpus: 20ng-bydate, headers: Subject, keep_repeats: yes}
