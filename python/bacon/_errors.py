class Error(RuntimeError):
    """A fault in a kernel, an error in its source, or a file that cannot be used.

    `where` is the line of a kernel that faulted, as "Blur.bc:14", or else empty.
    """

    __module__ = "bacon"

    def __init__(self, message: str, where: str = "") -> None:
        super().__init__(message)
        self.where = where
