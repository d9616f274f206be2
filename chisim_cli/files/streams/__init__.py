"""From a file or a pipe to bytes and to lines, a part at a time."""
