"""Reading, ranking and importing files of comparisons."""
