title: All stories of Reuters' ten largest topics, with the encoder
task: clustering
metric: omega
protocol: {runs: 5}
dataset:
  corpus: reuters21578
  classes: [acq, corn, crude, earn, grain, interest, money-fx, ship, trade, wheat]
methods:
  chisim-okm: {algorithm: chisim_okm}
