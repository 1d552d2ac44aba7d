"""Each kind of input as Arrow columns: dataframes, files and relations."""
