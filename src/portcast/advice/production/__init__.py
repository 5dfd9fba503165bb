"""From the profiled run to production: its main loop, its size, its rival and its cost."""
