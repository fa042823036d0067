# What `p3d build --app` has PyInstaller do. Its one argument is a plan in JSON, from build.py.
import json
import sys
from pathlib import Path

plan = json.loads(Path(sys.argv[1]).read_bytes())
analysis = Analysis(**plan["analysis"])
# The game's script is there to have its imports followed. The launcher runs it from its source.
scripts = [script for script in analysis.scripts if script[1] not in plan["analysis"]["scripts"][1:]]
program = EXE(PYZ(analysis.pure), scripts, exclude_binaries=True, name=plan["name"], console=False, upx=False)
folder = COLLECT(program, analysis.binaries, analysis.datas, name=plan["name"], upx=False)
origins = {name: source for name, source, _ in analysis.binaries}
Path(plan["origins"]).write_text(json.dumps(origins))
if sys.platform == "darwin":
    BUNDLE(folder, name=f"{plan['name']}.app", info_plist={"NSHighResolutionCapable": True})
