"""Whatever understands English: the built-in reader, learned models and LLM agents."""
