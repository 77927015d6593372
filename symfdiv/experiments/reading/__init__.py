"""From files, data frames and arrays to tables of numbers."""
