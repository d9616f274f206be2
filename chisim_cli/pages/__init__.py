"""What people look at: the pages of topics and of scores, their tables, and the plot of shares."""
