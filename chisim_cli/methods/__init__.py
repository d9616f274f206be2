"""scikit-learn estimators. They know no files, configs or terminal."""
