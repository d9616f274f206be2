"""The papers' methods and the baselines, close to their equations."""
