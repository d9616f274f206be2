"""What the user has said: the journal, what it adds up to, and the labelled file."""
