"""From a config to recorded scores."""
