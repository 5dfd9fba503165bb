"""A scratch copy of a program, guarded builds and runs in it, and the comparison of what runs put out."""
