title: All stories of Reuters' ten largest topics
question: Which clustering method best finds Reuters' ten largest topics?
answer: chisim-okm without χ-Sim and spectral-wsk lead, and the paper's methods do hardly better
  than chance.
extends: ../common/whole-corpus.yaml
dataset:
  corpus: reuters21578
  classes: [acq, corn, crude, earn, grain, interest, money-fx, ship, trade, wheat]
