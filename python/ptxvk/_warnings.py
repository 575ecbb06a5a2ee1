"""The categories by which a program filters ptxvk's warnings."""


class KernelWarning(UserWarning):
    """A kernel or its input is probably wrong, though it can run."""

    __module__ = "ptxvk"


class RaceWarning(KernelWarning):
    """The reference has found a race between warps."""

    __module__ = "ptxvk"
