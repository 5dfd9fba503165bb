"""What a plan means for the user: the recommendation, each loop, and what stands in the way."""
