"""The LLM agents, their prompts, and the two ways to reach a chat model."""
