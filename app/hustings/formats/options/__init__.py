"""Files of candidates and contexts: lists of options, and prompts with their responses."""
