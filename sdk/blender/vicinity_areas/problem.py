"""The add-on's one exception."""


class Problem(Exception):
    """Something that the designer can mend. Its message is shown as it is."""
