"""The refusals that a person can resolve: by saying what they meant, or by reloading a form that is out of date."""

from problems.errors import InputError


class Ambiguous(InputError):
    """A command could mean two things that give different marks, so it has changed nothing.

    `meanings` has what each option, such as "--replace", would mean. The web app offers them as buttons.
    """

    def __init__(self, doubt: str, meanings: dict[str, str]) -> None:
        super().__init__(doubt, meanings)
        self.doubt, self.meanings = doubt, meanings

    def __str__(self) -> str:
        options = "".join(f"\n  {option}: {meaning}" for option, meaning in self.meanings.items())
        return f"{self.doubt} Nothing was changed. Run the command again with what you mean:{options}"


class Changed(InputError):
    """A form was made from something that has changed since, so it was not applied."""
