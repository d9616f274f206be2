"""The text classifier. Start with `TextClassifier._fit` in estimator.py, which calls each stage.

Training goes through these modules, in this order:

    examples       reads the texts, their labels and any guesses that came with them
    supervision    guesses labels for the unlabelled texts, by name_guesses and given_guesses
    inputs         turns the texts into features
    trials         chooses how much the sentence encoder and the given guesses count
    svms           fits one linear SVM for each class
    out_of_fold    fits them again in folds, to get margins for texts that they have not seen
    student        teaches SVMs without the encoder to answer for the clear texts
    calibration    learns from held-out margins how to choose labels and give probabilities
    novelty        learns from them which texts are unusual

The result is a `TextModel` (model.py). It has a record of its training texts (memory.py), can name
the words behind an answer (reasons.py), and is saved by model_file.py. baseline.py is the simple
method that `chisim train` compares it with.

A *margin* is the output of a class's SVM for a text. It is positive if the SVM takes the text to
belong to the class. A *view* is one kind of feature, such as a text's words or its word pairs.

A comment such as "gains 0.5 ± 0.3" gives the mean paired difference in points of accuracy, with its
standard error. Unless it names other corpora, it was measured with three seeds on development
splits of the training parts of R8, 20 Newsgroups, BANKING77, TweetEval's emotions and SIB-200.
"""
