title: Politeness, with GPT-4o's labels as guesses, by the number of people's labels
question: Does a column of an LLM's labels help a few of people's, and what do bad guesses cost?
answer: Together they beat both the labels alone and the guesses themselves, and random or adversarial
  guesses cost under a point.
dataset: {corpus: politeness}
# This leaves 4,000 texts to learn from. Those whose label is not asked for keep their guess.
protocol: {test_fraction: 0.2701, runs: 3}
methods:
  labels-alone: {algorithm: chisim_text}
  guesses-alone: {algorithm: chisim_text, guesses: alone}
  both: {algorithm: chisim_text, guesses: given}
  random-guesses: {algorithm: chisim_text, guesses: random}
  adversarial-guesses: {algorithm: chisim_text, guesses: adversarial}
grid:
  protocol.labels: [50, 200, 500]
