# Measures the intervals of `count` without a model, and of `regress`.
# A study that extends this file adds its datasets.
task: inference
methods:
  text: {algorithm: chisim_text}
  useless-guesses: {algorithm: chisim_text, guesses: random}
