"""The classifiers: supervised χ-Sim, and the methods that it is compared with."""
