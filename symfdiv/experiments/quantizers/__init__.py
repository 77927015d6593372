"""The risk of a quantizer on a table, and the search for the best one."""
