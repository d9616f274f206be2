"""The commands' jobs, for notebooks. They take DataFrames as well as files, and give DataFrames."""
