# Do the intervals of `count` and `train` hold the truth? A study adds its datasets.
task: counting
protocol: {test_fraction: 0.35, seed: 2}  # seeds 0 and 1 served to try the study out
methods:
  random: {algorithm: chisim_text, labelling: random}
  chosen: {algorithm: chisim_text, labelling: herding}
