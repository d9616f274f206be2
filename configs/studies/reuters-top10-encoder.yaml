title: All stories of Reuters' ten largest topics, with the encoder
question: Does the encoder help chisim-okm on Reuters' ten largest topics?
answer: It adds a little to the score that the study reuters-top10 has without it.
task: clustering
metric: omega
protocol: {runs: 5}
dataset:
  corpus: reuters21578
  classes: [acq, corn, crude, earn, grain, interest, money-fx, ship, trade, wheat]
methods:
  chisim-okm: {algorithm: chisim_okm}
