"""`fit`: a quantizer learned from labelled data."""
