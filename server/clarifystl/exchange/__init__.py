"""Files for other tools: companions, the copy that goes back, and exported formulas."""
