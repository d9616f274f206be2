"""What every other folder needs: arrays, strings, errors, the terminal and parallel work."""
