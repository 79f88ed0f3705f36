"""The errors that depboot raises on purpose. Their messages give the cause and the remedy."""


class DepbootError(Exception):
    """Input or settings that cannot be used."""
