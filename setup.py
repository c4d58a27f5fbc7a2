"""Lets pip build the Python module, by handing its compiled part to CMake."""

import os
import re
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

TOP = Path(__file__).resolve().parent


class BuildWithCMake(build_ext):  # type: ignore[misc]
    def build_extension(self, extension: Extension) -> None:
        folder = Path(self.build_temp)
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))
        options = ["-DCANOPY_TESTS=OFF", "-DCANOPY_KUBE=OFF",
                   f"-DPython_EXECUTABLE={sys.executable}"]
        subprocess.run(["cmake", "-S", TOP, "-B", folder, *options], check=True)
        subprocess.run(["cmake", "--build", folder, "-t", "canopy_python", "-j", jobs], check=True)
        module = Path(self.get_ext_fullpath(extension.name))
        module.parent.mkdir(parents=True, exist_ok=True)
        self.copy_file(folder / "python/canopy" / module.name, module)


setup(
    version=re.findall(r"project\(Canopy VERSION (\S+)", (TOP / "CMakeLists.txt").read_text())[0],
    packages=["canopy"],
    package_dir={"": "python"},
    package_data={"canopy": ["*.pyi", "py.typed"]},
    ext_modules=[Extension("canopy._core", sources=[])],
    cmdclass={"build_ext": BuildWithCMake},
    options={"build": {"build_base": "build-wheel"}},
)
