"""Failures of the machinery. Bad arguments raise NumPy's own exception types instead."""


class CompileError(RuntimeError):
    """A kernel could not be compiled."""


class DeviceError(RuntimeError):
    """No device can run the call."""
