"""Port every example, and pack the patches with binaries as one kit. See docs/contributing/tests.md."""

import argparse
from pathlib import Path

from portcast.advice.advisor import Advisor
from portcast.config import load_config
from portcast.devices import find_device, load_devices
from portcast.errors import InputError, PortcastError, exit_on_error, say
from portcast.outputs import claim_output, write_output
from portcast.port.check.workspace import Subject
from portcast.port.patch import Model
from portcast.port.porter import Porter
from portcast.port.remote.archives import PATCH_KIT
from portcast.port.remote.forecast import forecast_of, profiled
from portcast.port.remote.kit import Request, packing
from portcast.port.screen import heading
from portcast.port.steering import Wishes
from portcast.profiler.profile.languages import FORTRAN_FILE
from portcast.studies.advice.plan import examples_left_out, programs_to_advise

REPEATS, BUDGET_SECONDS = 5, 540
MODELS: dict[str, list[Model]] = {"gcc": ["openmp", "openacc"], "clang": ["openmp"]}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("examples", nargs="*", metavar="EXAMPLE", help="by default, all")
parser.add_argument("--device", default="h100")
parser.add_argument("--compiler", choices=MODELS, default="gcc")
parser.add_argument("--output", "-o", type=Path, default=Path("examples-kit.tar.gz"))
arguments = parser.parse_args()

with exit_on_error():
    claim_output(arguments.output, PATCH_KIT)
    settings = load_config({})
    device = find_device(arguments.device, load_devices(settings.device_folders))
    programs, lacking = programs_to_advise(settings), examples_left_out(settings)
    if unknown := set(arguments.examples) - {*programs, *lacking}:
        raise InputError(f"{min(unknown)} is no example. They are {', '.join([*programs, *lacking])}.")
    advisor, left_out = Advisor(settings, [device.name]), []
    with packing(device, [], say) as kit:
        for name in dict.fromkeys(arguments.examples or [*programs, *lacking]):
            if name in lacking:
                left_out.append(f"{name}, which needs: {lacking[name]}")
                continue
            say(f"Packing {name}.")
            program = programs[name]
            subject = Subject(program.folder, program.build, [program.run], program.exit_status)
            profile = profiled(subject, lambda _: None)
            is_fortran = any(FORTRAN_FILE.fullmatch(one.file) for one in profile.loops)
            for model in MODELS[arguments.compiler] if arguments.compiler == "gcc" or not is_fortran else ():
                wishes = Wishes(model, "explicit", compiler=arguments.compiler)
                port, diff = Porter(advisor, [profile], program.folder, None, wishes).port()
                if not diff:
                    left_out.append(f"{name} ({model}), since {port.why}")
                    continue
                diff = f"# portcast: {heading(port)}\n".encode() + diff
                forecast = forecast_of(port, settings)
                kit.add(Request(subject, diff, model, with_binaries=True, forecast=forecast.model_copy))
        for one in left_out:
            say(f"Left out: {one}")
        if not kit.jobs:
            raise PortcastError("no example has a patch")
        packed = kit.archive(REPEATS, BUDGET_SECONDS)
    write_output(arguments.output, packed, PATCH_KIT)
    say(f"{arguments.output} ({len(packed) / 1e6:.1f} MB) holds {', '.join(one.title for one in kit.jobs)}.")
