"""The training of the judge of speech. It does not ship in the wheel."""
