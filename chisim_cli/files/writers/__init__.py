"""Writing rows, tables and figures, so that no user's text is taken for a formula or markup."""
