"""Which nests go to a device: the candidates, the cost of any choice of them, and the search for the best."""
