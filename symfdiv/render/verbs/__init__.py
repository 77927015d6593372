"""The pages of the verbs whose answer is no `Result`: risk and quantize, fit, catalog, and verify."""
