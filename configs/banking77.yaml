title: BANKING77
extends: common/text.yaml
dataset: {corpus: banking77, keep_repeats: yes}
