"""Apply an audit to a dataset: drop the wrong rows, make the corrections, and mend the splits."""
