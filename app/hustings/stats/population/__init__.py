"""A model of how tastes differ between people, and the committees and segments that it suggests."""
