"""Read users' tables in batches, with every cell as text: CSV, TSV, JSON, JSON Lines, Parquet and workbooks."""
