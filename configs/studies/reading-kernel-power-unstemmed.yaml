title: "A reading of the clustering paper: the kernel is raised to a power, without stemming"
extends: reading-kernel-power.yaml
preprocessing: {stemming: none}
grid:
  dataset: [reuters-overlap-unstemmed, ohsumed-overlap-unstemmed]
