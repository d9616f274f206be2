"""Which documents are most worth labelling."""
