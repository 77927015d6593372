"""`verify`: claim files and their outcomes."""
