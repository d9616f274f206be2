"""From a config to a table."""
