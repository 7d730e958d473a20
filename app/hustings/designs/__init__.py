"""One design per kind of study: draw a ballot, and turn its answers into readings."""
