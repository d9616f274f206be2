"""The topic model, with a module for each stage. `TextClusterer.fit` runs the stages in order."""
