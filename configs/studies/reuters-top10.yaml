title: All stories of Reuters' ten largest topics
extends: ../common/whole-corpus.yaml
dataset:
  corpus: reuters21578
  classes: [acq, corn, crude, earn, grain, interest, money-fx, ship, trade, wheat]
