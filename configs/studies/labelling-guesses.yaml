title: The share of GPT-4o's wrong guesses at politeness that is found, by the documents read
question: Does asking where the guess is most likely wrong find more wrong guesses than asking at random?
answer: Yes, it finds about twice as many.
metric: wrong_guesses_found
dataset: {corpus: politeness}
protocol: {test_fraction: 0.2701, runs: 3}
methods:
  random: {algorithm: chisim_text, calibration_folds: 0, guesses: given, labelling: random}
  herding: {algorithm: chisim_text, calibration_folds: 0, guesses: given, labelling: herding}
grid:
  protocol.labels: [50, 200]
