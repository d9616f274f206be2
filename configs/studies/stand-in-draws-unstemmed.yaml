title: KOKM on five draws of each stand-in, without stemming
extends: stand-in-draws.yaml
preprocessing: {stemming: none}
grid:
  dataset: [reuters-overlap-unstemmed, ohsumed-overlap-unstemmed]
