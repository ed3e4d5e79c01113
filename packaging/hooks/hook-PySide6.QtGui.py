"""Leaves out the plugins that the window never uses, and so GTK and the rest that they load."""

from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

UNUSED = [
    "egldeviceintegrations/*",
    "generic/*",
    "imageformats/*pdf*",
    "imageformats/*tiff*",
    "imageformats/*webp*",
    "platforminputcontexts/*virtualkeyboard*",
    "platforms/*egl*",
    "platforms/*linuxfb*",
    "platforms/*vkkhr*",
    "platforms/*vnc*",
    "platformthemes/*gtk*",
    "wayland-graphics-integration-client/*",
    "xcbglintegrations/*",
]

hiddenimports, plugins, datas = add_qt6_dependencies(__file__)
binaries = [(file, to) for file, to in plugins if not any(map(Path(file).match, UNUSED))]
