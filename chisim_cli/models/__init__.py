"""The two models of raw text. They know no files, configs or terminal."""
