"""The compiled part of the `amqp` extra imports this from C, where PyInstaller cannot see it."""

hiddenimports = ["_cffi_backend"]
