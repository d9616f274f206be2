dataset: ../example.csv
protocol: {runs: 2}
methods:
  text: chisim_text
  names: {algorithm: chisim_text, classes: ../example-classes.txt}
  svm: svm
