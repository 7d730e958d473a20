"""Features studies: coverage, what features predict, and the largest studies."""
