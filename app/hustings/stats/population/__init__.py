"""How tastes differ between people: a model that chooses committees, and the search for camps."""
