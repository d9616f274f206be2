# Measures how often the intervals of `count` and `train` hold the truth.
# A study that extends this file adds its datasets.
task: counting
protocol: {test_fraction: 0.35, seed: 2}  # seeds 0 and 1 were used while designing the study
methods:
  random: {algorithm: chisim_text, labelling: random}
  chosen: {algorithm: chisim_text, labelling: herding}
