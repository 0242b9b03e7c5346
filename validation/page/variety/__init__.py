"""Further inputs, in which each sentence of a document is called for at least once."""
