"""`cluster` and `similar`: the topics and words of the user's own documents."""

COMMANDS: list = []
