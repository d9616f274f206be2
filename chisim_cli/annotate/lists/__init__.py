"""The labelling loop without the page: a list goes out, and comes back filled in."""
