"""Runs a user's own build with its compilers intercepted, and keeps what they compile."""
