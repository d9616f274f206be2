title: R8
extends: common/text.yaml
dataset:
  corpus: reuters-r52
  classes: [acq, crude, earn, grain, interest, money-fx, ship, trade]
  keep_repeats: yes
