title: BANKING77, from the class names alone
question: What does each part add when chisim-text learns BANKING77 from class names alone?
answer: The encoder adds much and the spreading of the names adds some, while χ-Sim adds little.
extends: ../common/names-only.yaml
dataset: banking77
methods:
  names: {classes: &classes ../classes/banking77.txt}
  words-only: {classes: *classes}
  words-no-chisim: {classes: *classes}
  no-chisim: {classes: *classes}
  class-columns: {classes: *classes}
  nearest-name: {classes: *classes}
published:  # BTZSC, arXiv 2603.11991, on a sample with 72 of the classes
  Qwen3-Reranker-8B: 67.4
  gte-large: 63.2
  all-MiniLM-L6-v2: 44.1
