"""Builds the library when chisim is installed, so that using it needs no compiler."""

import re
import runpy
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# By its path: importing the package would need its dependencies.
_building = runpy.run_path(str(Path(__file__).with_name("building.py")))


class KernelsHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return [] if _building["system_compiler"]() else ["ziglang"]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        library = _building["build"](_building["FOLDER"])
        build_data["artifacts"].append(f"/chisim_cli/native/{library.name}")
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{re.sub('[-.]', '_', sysconfig.get_platform())}"
