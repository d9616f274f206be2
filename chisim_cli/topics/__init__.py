"""The topic model, a file for each stage. `TextClusterer.fit` lists the stages in order."""
