"""Files of past comparisons and ratings, in the layouts that other tools write."""
