title: Ohsumed, all labels
extends: common/text.yaml
task: multilabel
dataset: {corpus: ohsumed, keep_repeats: yes}
