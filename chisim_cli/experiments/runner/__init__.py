"""Planning an experiment's runs, computing them, and collecting their outcomes."""
