"""What a job gives back: a row for each document."""
