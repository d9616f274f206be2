title: One rare class against all others, from labels drawn at random
question: Does chisim-text find a class that only a few in a hundred documents have?
answer: Yes, better than an SVM on TF-IDF with balanced classes does, above all with few labels.
metric: macro_f1
protocol: {runs: 5}
methods:
  chisim-text: {algorithm: chisim_text, labelling: random}
  tfidf-svm: {algorithm: tfidf_svm, labelling: random, class_weight: balanced}
grid:
  dataset:
    interest rates:
      corpus: reuters-r52
      keep_repeats: yes
      classes: &r8 [acq, crude, earn, grain, interest, money-fx, ship, trade]
      merge: {rare: [interest], common: ["*"]}
    currencies:
      {corpus: reuters-r52, keep_repeats: yes, classes: *r8, merge: {rare: [money-fx], common: ["*"]}}
    missing cards:
      corpus: banking77
      keep_repeats: yes
      merge: {rare: [lost_or_stolen_card, compromised_card, card_swallowed], common: ["*"]}
    failed transfers:
      corpus: banking77
      keep_repeats: yes
      merge: {rare: [failed_transfer, declined_transfer], common: ["*"]}
    optimism: {corpus: emotions, keep_repeats: yes, merge: {rare: [optimism], common: ["*"]}}
  protocol.labels: [300, 1000]
