"""The generated stubs of the protocol in proto/psaa/v1."""
