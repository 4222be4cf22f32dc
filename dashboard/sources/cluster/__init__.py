"""A live cluster: the client, the watches, the log readers and the election."""
