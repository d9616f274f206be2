"""Reading and checking an experiment's config."""
