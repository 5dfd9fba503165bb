"""Generates loops whose dependences can be found by running them, and checks portcast's verdicts on them."""
