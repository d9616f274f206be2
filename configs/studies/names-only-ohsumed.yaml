title: Ohsumed, from the class names alone
question: What does each part add when chisim-text learns Ohsumed from class names alone?
answer: The encoder helps and χ-Sim hurts, and every variant does poorly on these specialist texts.
extends: ../common/names-only.yaml
dataset: ohsumed-single
methods:
  names: {classes: &classes ../classes/ohsumed.txt}
  words-only: {classes: *classes}
  words-no-chisim: {classes: *classes}
  no-chisim: {classes: *classes}
  class-columns: {classes: *classes}
  nearest-name: {classes: *classes}
