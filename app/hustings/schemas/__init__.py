"""The models that the API, the client and the files share."""
