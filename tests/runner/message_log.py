"""Tells the test every_message_is_tested which messages another test has met."""

import os


def log_messages(printed: str) -> None:
    """Takes what `bacon` printed, once the test has checked it."""
    with open(os.environ.get("BACON_MESSAGE_LOG", os.devnull), "a") as log:
        log.write(printed)
