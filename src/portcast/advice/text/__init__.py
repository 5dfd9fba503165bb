"""The advice in words and pictures: the screen, the page and SARIF."""
