title: 20 Newsgroups, by the number of labels and how they are chosen
question: Do chosen labels teach more than random ones on 20 Newsgroups?
answer: Yes, at every number of labels, but 500 chosen ones do not quite match 1,000 random ones.
extends: ../common/labelling.yaml
dataset: {corpus: 20ng-bydate, headers: Subject, keep_repeats: yes}
