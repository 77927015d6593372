"""The trusted kernel. Each question gets yes, no or `Undecided`; never a guess."""
