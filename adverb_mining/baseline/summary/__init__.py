"""Many runs as the tables of a paper: means over seeds, and paired differences between methods."""
