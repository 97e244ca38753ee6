"""An error that knows which option would settle it."""


class OptionError(ValueError):
    """Bad or ambiguous input that an option settles.

    Python calls an option ``samples_in`` and the command calls it ``--samples-in``, so the message
    is kept in parts, and each interface spells the option in its own way.

    Parameters
    ----------
    before : str
        The message up to the option's name.
    option : str
        The option's name in Python.
    after : str, default="."
        The rest of the message.
    """

    def __init__(self, before: str, option: str, after: str = ".") -> None:
        super().__init__(before, option, after)
        self.before = before
        self.option = option
        self.after = after

    def __str__(self) -> str:
        return self.worded(f"the {self.option} option")

    def worded(self, option_name: str) -> str:
        """Give the message with the option under another name.

        Parameters
        ----------
        option_name : str
            How the interface spells the option.

        Returns
        -------
        str
            The whole message.
        """
        return f"{self.before} {option_name}{self.after}"
