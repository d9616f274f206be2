title: All of 20 Newsgroups on its standard split, with 10,000 words
question: Does χ-Sim keep up with an SVM on all 20 newsgroups?
answer: No, the SVM and naive Bayes are both far ahead of it.
extends: ../common/paper-rows.yaml
dataset: {corpus: 20ng-bydate}
preprocessing:
  select: {by: info_gain, top: 10000}
protocol: {split: standard, runs: 1}
methods:
  svm: {algorithm: svm}
  naive-bayes: {algorithm: naive_bayes}
