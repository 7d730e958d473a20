"""Hustings: live preference elicitation with confidence bounds."""
