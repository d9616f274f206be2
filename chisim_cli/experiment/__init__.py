"""Tasks, splits, scores and the runner."""
