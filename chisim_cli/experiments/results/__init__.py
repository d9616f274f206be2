"""The record of an experiment, and what can be said of its scores."""
