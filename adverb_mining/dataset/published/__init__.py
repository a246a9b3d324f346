"""The release of Doughty and Snoek, and its conversion to our layout."""
