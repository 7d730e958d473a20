"""List studies: coverage, deciding a winner, late candidates, tags and weights."""
