"""`report`: fact sheets and comparisons."""
