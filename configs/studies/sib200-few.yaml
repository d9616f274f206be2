title: SIB-200, from the class names and a few labels
extends: ../common/sib200.yaml
protocol: {runs: 3}
methods:
  names: {algorithm: chisim_text, classes: &classes ../classes/sib200.txt}
  words-only: {algorithm: chisim_text, classes: *classes, encoder: null}
grid:
  protocol.train_per_class: [3, 8]
