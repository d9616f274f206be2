title: 20 Newsgroups, from class names and a few labels
extends: ../common/names.yaml
dataset: {corpus: 20ng-bydate, headers: Subject, keep_repeats: yes}
methods:
  names: {classes: ../classes/20ng.txt}
