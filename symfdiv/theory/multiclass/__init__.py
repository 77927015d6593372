"""The maps for a vector of classes, of a given length or of every length k."""
