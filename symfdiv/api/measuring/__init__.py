"""`risk`, `quantize` and `divergence --between`: the verbs that measure given distributions."""
