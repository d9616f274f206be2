title: Shares and regressions from a random sample of the politeness corpus
question: Do the intervals of count and regress hold the truth, and what do GPT-4o's labels add?
answer: They hold it about as often as they promise, and with GPT-4o's labels two of people's do the
  work of about three.
extends: ../common/inference.yaml
dataset: {corpus: politeness}
protocol: {runs: 10}
methods:
  gpt-4o: {algorithm: chisim_text, guesses: given}
  gpt-4o-by-group: {algorithm: chisim_text, guesses: given, labelling: groups}
grid:
  protocol.labels: [200, 500]
