title: Ohsumed stand-in, without stemming
extends: ohsumed-overlap.yaml
preprocessing: {stemming: none}
