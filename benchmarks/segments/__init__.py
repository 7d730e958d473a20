"""Finding camps of opinion."""
