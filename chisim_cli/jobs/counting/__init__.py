"""From a model's answers to each class's share: sums by group, estimates, and their table."""
