title: 20 Newsgroups, by date
extends: common/text.yaml
dataset: {corpus: 20ng-bydate, headers: all, keep_repeats: yes}
