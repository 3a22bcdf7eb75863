"""The one kind of error that is shown to a user as it stands."""


class UserError(Exception):
    """Something that the user can put right. The message is one line, and names the cause."""
