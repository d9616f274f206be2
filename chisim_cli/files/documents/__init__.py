"""From a sheet's rows to documents, and which of them a dataset has."""
