"""The loop for a user's own assistant, over the Model Context Protocol."""
