"""Reading and writing files: documents in any format, rows of answers, models and the cache."""
