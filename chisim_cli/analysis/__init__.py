"""Statistics of labels and margins. It knows no model."""
