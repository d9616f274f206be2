"""Documents to groups, which may overlap."""
