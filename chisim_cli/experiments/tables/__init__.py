"""From records to tables and plots. Nothing here runs an experiment."""
