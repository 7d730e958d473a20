"""Results for people: words, tables and charts. The service and the command line share all of it."""
