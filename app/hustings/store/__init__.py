"""Tables, the writer, and reading the log of answers."""
