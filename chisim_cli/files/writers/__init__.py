"""From rows, tables and figures to files, in which users' text stays text."""
