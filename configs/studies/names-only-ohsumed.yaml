title: Ohsumed, from the class names alone
extends: ../common/names-only.yaml
dataset: ohsumed-single
methods:
  names: {classes: &classes ../classes/ohsumed.txt}
  words-only: {classes: *classes}
  words-no-chisim: {classes: *classes}
  no-chisim: {classes: *classes}
  class-columns: {classes: *classes}
  nearest-name: {classes: *classes}
