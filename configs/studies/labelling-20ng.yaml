title: 20 Newsgroups, by the number of labels and how they are chosen
extends: ../common/labelling.yaml
dataset: {corpus: 20ng-bydate, headers: Subject, keep_repeats: yes}
