"""Decentralized detection: learning the sensors' thresholds and the rule that fuses them."""
