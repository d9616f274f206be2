title: TweetEval's emotions, from class names and a few labels
extends: ../common/names.yaml
dataset: {corpus: emotions, keep_repeats: yes}
methods:
  names: {classes: ../classes/emotions.txt}
