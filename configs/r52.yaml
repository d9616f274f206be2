title: R52
extends: common/text.yaml
dataset: {corpus: reuters-r52, keep_repeats: yes}
