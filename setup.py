"""What pyproject.toml cannot say: the Cython kernels, and the migrations' place inside `app`."""

import os
import platform

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

CHECK_BOUNDS = os.environ.get("READGAUGE_CHECK_BOUNDS") == "1"
VECTOR_PATHS: dict[str, list[str]] = {"portable": []}
if platform.machine() == "x86_64":
    VECTOR_PATHS["avx2"] = ["-mavx2"]
    VECTOR_PATHS["avx512"] = ["-mavx512vl", "-mavx512bw", "-mavx512dq"]


def topics_kernel(name: str, *flags: str) -> Extension:
    return Extension(
        f"models_core.topics._{name}",
        [f"models_core/topics/_{name}.pyx"],
        define_macros=[
            ("CHECK_BOUNDS", str(int(CHECK_BOUNDS))),
            ("CYTHON_INLINE", "inline __attribute__((always_inline, unused))"),
        ],
        # Without fused multiply-adds, every vector path rounds alike.
        extra_compile_args=["-O3", "-g0", "-fno-wrapv", "-ffp-contract=off", *flags],
    )


def plain_kernel(package: str, name: str) -> Extension:
    source = f"models_core/{package}/_{name}.pyx"
    return Extension(f"models_core.{package}._{name}", [source], extra_compile_args=["-O3", "-g0"])


class BuildKernels(build_ext):
    """Python started in the checkout imports its sources, so they too get the compiled kernels."""

    def run(self) -> None:
        self.parallel = os.cpu_count()
        super().run()
        self.copy_extensions_to_source()


KERNELS = [
    plain_kernel("reading", "packing"),
    plain_kernel("reading", "attention"),
    plain_kernel("reading", "sums"),
    plain_kernel("links", "forest"),
    topics_kernel("entries"),
    topics_kernel("schedule"),
    *(topics_kernel(name, *flags) for name, flags in VECTOR_PATHS.items()),
]

setup(
    cmdclass={"build_ext": BuildKernels},
    packages=[*find_packages(include=["app*", "models_core*"]), "app.migrations"],
    package_dir={"app.migrations": "migrations"},
    package_data={
        "": ["*.pyi", "py.typed", "static/**/*", "templates/**/*"],
        "app.migrations": ["versions/*.py"],
    },
    ext_modules=cythonize(
        KERNELS,
        build_dir="build/checked" if CHECK_BOUNDS else "build",
        compiler_directives={
            "boundscheck": CHECK_BOUNDS,
            "initializedcheck": CHECK_BOUNDS,
            "wraparound": False,
            "cdivision": True,
        },
    ),
)
