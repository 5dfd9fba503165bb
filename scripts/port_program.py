"""Write and check the patch for one of the configured programs.

Arguments: the settings as JSON, its entry as JSON, the model, the folder of its profiles, and the patch, text
and JSON to write.
"""

import json
import sys
from pathlib import Path

from pydantic import TypeAdapter

from portcast.advice.advisor import Advisor
from portcast.config import load_config
from portcast.config.advice import OwnProgram
from portcast.devices.presence import first_gpu_here
from portcast.errors import exit_on_error, say
from portcast.files import write_file
from portcast.outputs import OutputRefusedError
from portcast.port import patch_file
from portcast.port.check.options import split_runs
from portcast.port.check.workspace import Subject
from portcast.port.patch import Model
from portcast.port.porter import Porter
from portcast.port.repair import CheckRequest, checked_port
from portcast.port.screen import heading, port_text
from portcast.port.steering import Wishes
from portcast.profiler.profile import read_profile

with exit_on_error():
    settings, program = load_config(json.loads(sys.argv[1])), OwnProgram.model_validate_json(sys.argv[2])
    model: Model = TypeAdapter(Model).validate_python(sys.argv[3])
    folder, diff_path, text_path, json_path = map(Path, sys.argv[4:])
    profiles = sorted(map(read_profile, folder.glob("*.json")), key=lambda one: -(one.size or 0))
    advisor = Advisor(settings)
    here = first_gpu_here(advisor.devices.values())
    # A GPU times the first run, which must be the one that was forecast.
    profiled = [one.command for one in profiles]
    commands = (profiled if here or not program.check else []) + split_runs(program.check)
    subject = Subject(
        program.folder,
        program.build,
        commands,
        program.exit_status,
        program.timeout_seconds,
        profiles[0].size,
    )
    porter = Porter(advisor, profiles[:1], program.folder, here, Wishes(model, "explicit"))
    port, diff = checked_port(porter, CheckRequest(subject, is_required=True), settings, say)
    try:
        patch_file.write(diff_path, diff, heading(port), program.folder)
    except OutputRefusedError as refusal:
        port.notes.insert(
            0, f"This patch is not in {diff_path}: {refusal.cause}. Move that file away to get the new one."
        )
    diff_path.touch()
    write_file(text_path, port_text(port, diff_path) + "\n")
    write_file(json_path, port.model_dump_json(indent=1) + "\n")
