"""The commands. Their options are declared here, and their work is in actions/."""
