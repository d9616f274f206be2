title: "Benchmarks: accuracy, or with several labels micro-F1"
source: >-
  Yao, Mao and Luo, AAAI 2019 (TextGCN); Wu et al., ICML 2019 (SGC); Lin et al., Findings of ACL 2021
  (BERT, BertGCN, RoBERTaGCN); Adhikari, Ram, Tang and Lin, 2019 (DocBERT's distilled LSTM)
unit: percent
metric: accuracy
on_request: true
caveats:
  - The published rows are quoted, and not like for like. The graph networks see the test texts while
    they train, and most runs use a cleaned copy of the text.
columns:
  - {label: R8, experiment: r8}
  - {label: R52, experiment: r52}
  - {label: Ohsumed, experiment: ohsumed-single}
  - {label: 20NG, experiment: 20ng}
  - {label: ModApte, experiment: modapte, metric: micro_f1}
  - {label: Ohsumed (all labels), experiment: ohsumed-multilabel, metric: micro_f1}
rows:
  - {label: chisim-text, method: chisim-text}
  - {label: tfidf-svm, method: tfidf-svm}
quoted:
  TextGCN: ["97.1", "93.6", "68.4", "86.3", null, null]
  SGC: ["97.2", "94.0", "68.5", "88.5", null, null]
  BERT: ["97.8", "96.4", "70.5", "85.3", null, null]
  BertGCN: ["98.1", "96.6", "72.8", "89.3", null, null]
  RoBERTaGCN: ["98.2", "96.1", "72.8", "89.5", null, null]
  Distilled LSTM: [null, null, null, null, "88.9", null]
marked: of our own runs in its column
