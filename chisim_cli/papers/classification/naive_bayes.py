"""The naive Bayes baseline."""

from sklearn.naive_bayes import MultinomialNB

from chisim_cli.parameters import Positive


class NaiveBayes(MultinomialNB):
    """Multinomial naive Bayes.

    Parameters
    ----------
    alpha : what is added to every count.
    """

    def __init__(self, alpha: Positive = 1.0) -> None:
        super().__init__(alpha=alpha)
