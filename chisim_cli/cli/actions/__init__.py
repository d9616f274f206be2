"""What each command does: call one job, and print."""
