"""From bytes to a `Sheet` of rows, a file for each format."""
