title: R8, from the class names alone
question: What does each part add when chisim-text learns R8 from class names alone?
answer: The spreading of the names adds most, and χ-Sim and the encoder each add a few points.
extends: ../common/names-only.yaml
dataset: r8
methods:
  names: {classes: &classes ../classes/r8.txt}
  words-only: {classes: *classes}
  words-no-chisim: {classes: *classes}
  no-chisim: {classes: *classes}
  class-columns: {classes: *classes}
  nearest-name: {classes: *classes}
