# The rules come with the package, so a folder made by `portcast init` follows its upgrades.
from pathlib import Path

from portcast.config import load_config
from portcast.errors import exit_on_error
from portcast.measure.resources import ask_slurm_for_all_memory, fill_in_defaults
from portcast.measure.scheduler import cancel_unfinished, start_ledger
from portcast.paths import BUNDLE as ROOT
from portcast.report.layout import section_files, section_path
from portcast.workflow import PYTHON, STUDY, PublishedData, as_json, drop_default_rate_limit, lock_folder

with exit_on_error():
    SETTINGS = load_config(config)
    DATA = PublishedData(SETTINGS, fetch=workflow.is_main_process and not workflow.output_settings.dryrun)


onstart:
    with exit_on_error():
        lock_folder()
    start_ledger()
    drop_default_rate_limit(workflow)


include: "common.smk"
include: "measure.smk"
include: "profile.smk"
include: "speedup.smk"
include: "best_device.smk"
include: "advice.smk"
include: "port.smk"
include: "clocks.smk"
include: "parameters.smk"
include: "platforms.smk"
include: "applications.smk"
include: "report.smk"


fill_in_defaults(workflow.rules)
ask_slurm_for_all_memory()
EVERYTHING = [*timings(), *rules.write_report.output]
