"""Pages, the REST API and the stream of changes. Job data comes only from the store."""
