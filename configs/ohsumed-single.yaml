title: Ohsumed, one label
extends: common/text.yaml
dataset: {corpus: ohsumed, keep_repeats: yes}
