# Compares three ways to draw the documents to label, with the corpus's labels as the answers.
# Each archive has some 2,200 texts. The student only saves time, so it is left out.
protocol: {runs: 5, test_fraction: 0.3}
methods:
  random: {algorithm: chisim_text, cascade: no, labelling: random}
  unsure: {algorithm: chisim_text, cascade: no, labelling: unsure}
  choose: {algorithm: chisim_text, cascade: no, labelling: choose}
grid:
  dataset:
    banking77: {corpus: banking77, fraction: 0.25}
    emotions: {corpus: emotions, fraction: 0.7}
    politeness: {corpus: politeness, fraction: 0.6}
    missing cards:
      corpus: banking77
      fraction: 0.25
      merge: {rare: [lost_or_stolen_card, compromised_card, card_swallowed], common: ["*"]}
  protocol.labels: [150, 300, 600]
