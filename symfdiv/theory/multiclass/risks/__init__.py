"""The least conditional risk of a loss with many classes, inf_a sum_y p_y L(a, y), by the structure of the risk."""
