"""The text classifier, a file for each stage. `TextClassifier.fit` lists the stages in order."""
