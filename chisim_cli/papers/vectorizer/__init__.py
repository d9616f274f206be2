"""The papers' preprocessing: stems, selected and weighted."""
