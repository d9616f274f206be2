"""Turning a sheet's rows into documents. Jobs begin at `DocumentFile` or `read_files`."""
