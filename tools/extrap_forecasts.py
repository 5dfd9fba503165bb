"""Extra-P's side of benchmark_scaling.py. It runs in Extra-P's own environment, without portcast.

Standard input is a JSON list of `{runs, points}`: a JSON Lines text to fit, and the points to predict.
Standard output has, for each, the predictions by default and with the negative exponents of strong scaling.
"""

import json
import sys
import tempfile
import warnings
from importlib import import_module


def forecast(runs: str, points: list[list[float]], *, negative_exponents: bool) -> list[float]:
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        file.write(runs)
        file.flush()
        reader = import_module("extrap.fileio.file_reader.jsonlines_file_reader")
        experiment = reader.read_jsonlines_file(file.name)
    generator = import_module("extrap.modelers.model_generator").ModelGenerator(experiment)
    single = getattr(generator.modeler, "single_parameter_modeler", generator.modeler)
    single.allow_negative_exponents = negative_exponents
    generator.model_all()
    (model,) = generator.models.values()
    function = model.hypothesis.function
    return [float(function.evaluate(point if len(point) > 1 else point[0])) for point in points]


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # of series with four values, which both tools get
    tasks = json.load(sys.stdin)
    results = [
        [forecast(**task, negative_exponents=negative) for negative in (False, True)] for task in tasks
    ]
    json.dump(results, sys.stdout)
