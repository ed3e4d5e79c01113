"""hl7apy learns its versions by listing its own folder, then imports their tables by name."""

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

hiddenimports = collect_submodules("hl7apy", lambda name: name.startswith("hl7apy.v2_"))
datas = collect_data_files("hl7apy", include_py_files=True, includes=["v2_*/__init__.py"])
