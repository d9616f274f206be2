title: R8, from the class names alone
extends: ../common/names-only.yaml
dataset: r8
methods:
  names: {classes: &classes ../classes/r8.txt}
  words-only: {classes: *classes}
  words-no-chisim: {classes: *classes}
  no-chisim: {classes: *classes}
  class-columns: {classes: *classes}
  nearest-name: {classes: *classes}
