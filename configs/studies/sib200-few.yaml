title: SIB-200, from the class names and a few labels
question: Does the encoder help in other languages when there are class names and a few labels?
answer: Yes, it adds much in every language, and least in Swahili, which it does not know.
extends: ../common/sib200.yaml
protocol: {runs: 3}
methods:
  names: {algorithm: chisim_text, classes: &classes ../classes/sib200.txt}
  words-only: {algorithm: chisim_text, classes: *classes, encoder: null}
grid:
  protocol.train_per_class: [3, 8]
