# Measures what each part of the classifier adds when it learns from class names, with no labels.
# A study that extends this file gives every method its `classes`.
protocol: {train_per_class: 0, runs: 1}
methods:
  names: {algorithm: chisim_text}
  words-only: {algorithm: chisim_text, encoder: null}
  words-no-chisim: {algorithm: chisim_text, encoder: null, similarity: 0}
  no-chisim: {algorithm: chisim_text, similarity: 0}
  class-columns: {algorithm: chisim_text, spreading: class_columns}
  nearest-name: {algorithm: chisim_text, spreading: none}
