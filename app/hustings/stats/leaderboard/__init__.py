"""Scores from comparisons or ratings, and what the graph of comparisons says of their error."""
