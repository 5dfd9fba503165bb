"""Advise on one of the configured programs.

Arguments: the settings as JSON, the question as JSON, the folder of its profiles, and the text, JSON and page
to write.
"""

import json
import sys
from pathlib import Path

from portcast.advice.advisor import Advisor, Question
from portcast.advice.text.page import page
from portcast.advice.text.screen import screen
from portcast.config import load_config
from portcast.errors import exit_on_error
from portcast.files import write_file
from portcast.profiler.profile import read_profile

with exit_on_error():
    folder, text_path, json_path, page_path = map(Path, sys.argv[3:])
    advisor = Advisor(load_config(json.loads(sys.argv[1])))
    profiles = [read_profile(path) for path in sorted(folder.glob("*.json"))]
    advice = advisor.advise(profiles, Question(**json.loads(sys.argv[2])))
    write_file(text_path, screen(advice) + "\n")
    write_file(json_path, json.dumps(advice.as_json(), indent=1) + "\n")
    write_file(page_path, page(advice, advisor.devices))
