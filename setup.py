"""What pyproject.toml cannot say: the C module, and that configs/ and data/ go in the package."""

from setuptools import find_namespace_packages, setup

shipped = {f"chisim_cli.{folder}": folder for folder in ("configs", "data")}
setup(
    packages=[*find_namespace_packages(include=["chisim_cli*"], exclude=["*cache__"]), *shipped],
    package_dir=shipped,
    cffi_modules=["chisim_cli/native/build.py:builder"],
    options={
        "bdist_wheel": {"py_limited_api": "cp311"},  # one wheel for all later Pythons
        "editable_wheel": {"mode": "compat"},  # the checkout itself goes on the path
    },
)
