"""What crosses between host and device for a choice of kernels, and what that costs."""
