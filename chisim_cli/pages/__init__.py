"""Reports for people: the pages of topics and of scores, their tables, and the plot of shares."""
