"""From recorded results to tables and plots. Nothing here runs an experiment."""
