"""What survey tools, labelling tools, trackers, databases and mail programs export."""
