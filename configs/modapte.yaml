title: Reuters, ModApte
extends: common/text.yaml
task: multilabel
dataset: {corpus: reuters-modapte, keep_repeats: yes}
