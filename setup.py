"""What pyproject.toml cannot say: the Cython kernels, and the migrations' place inside `app`."""

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

KERNELS: list[Extension] = []

setup(
    packages=[*find_packages(include=["app*", "models_core*"]), "app.migrations"],
    package_dir={"app.migrations": "migrations"},
    package_data={
        "": ["*.pyi", "py.typed", "static/**/*", "templates/**/*"],
        "app.migrations": ["versions/*.py"],
    },
    ext_modules=cythonize(KERNELS, build_dir="build"),
)
