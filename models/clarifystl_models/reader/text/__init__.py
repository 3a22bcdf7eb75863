"""The only tokenizer, quantity scanner and morphology in the product."""
