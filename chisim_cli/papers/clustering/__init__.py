"""The clusterers. Most of them can put a document in several clusters."""
