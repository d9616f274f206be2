title: 20 Newsgroups, from the class names alone
question: What does each part add when chisim-text learns 20 Newsgroups from class names alone?
answer: χ-Sim, the encoder and the spreading of the names each help, and the default model is the
  best.
extends: ../common/names-only.yaml
dataset: {corpus: 20ng-bydate, headers: Subject, keep_repeats: yes}
methods:
  names: {classes: &classes ../classes/20ng.txt}
  words-only: {classes: *classes}
  words-no-chisim: {classes: *classes}
  no-chisim: {classes: *classes}
  class-columns: {classes: *classes}
  nearest-name: {classes: *classes}
