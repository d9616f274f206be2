title: "A reading of the clustering paper: the kernel is raised to a power, without stemming"
question: Would a power on the kernel explain the clustering paper's scores without stemming?
answer: In part, since it lifts the F-measure on Reuters to about the published one, and changes it
  little on Ohsumed.
extends: reading-kernel-power.yaml
preprocessing: {stemming: none}
grid:
  dataset: [reuters-overlap-unstemmed, ohsumed-overlap-unstemmed]
