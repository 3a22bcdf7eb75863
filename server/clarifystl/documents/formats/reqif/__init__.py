"""ReqIF: its objects, and added attributes in a copy."""
