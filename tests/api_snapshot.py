"""Describe what is public. After adding to it: python tests/api_snapshot.py > tests/api.txt"""

import dataclasses
import enum
import inspect
import pkgutil
import re
from pathlib import Path

import typer
from hydra.experimental import compose, initialize_config_dir
from omegaconf import OmegaConf

import fairseq_wlm.plugin
from fairseq_wlm.cli.main import app

ROOT = Path(__file__).parents[1]


def names():
    for line in (ROOT / "docs/api.md").read_text().splitlines():
        methods = re.findall(r"`(\w+)`", line.split("|")[-2]) if line.startswith("|") else []
        for name in re.findall(r"`(fairseq_wlm\.[\w.]+)`", line.partition("such as")[0]):
            for each in (name, *(f"{name}.{method}" for method in methods)):
                yield each + arguments(pkgutil.resolve_name(each))


def arguments(thing):
    if isinstance(thing, enum.EnumMeta):
        return f" {[(each.name, each.value) for each in thing]}"
    if inspect.isabstract(thing) or thing is fairseq_wlm.WlmError:
        return ""
    shown = []
    for each in inspect.signature(thing).parameters.values():
        default = "..." if dataclasses.is_dataclass(each.default) else each.default
        shown += [each.replace(annotation=each.empty, default=default)] * (each.name != "self")
    return str(inspect.Signature(shown))


def flags():
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [each.name for each in command.params if each.param_type_name == "argument"]
        yield " ".join(["wlm", name, *map(str.upper, arguments)])
        options = (each for each in command.params if each.param_type_name == "option")
        yield from (f"wlm {name} {flag}" for each in options for flag in each.opts)


def registered():
    from fairseq import models, registry, tasks

    yield from (f"arch {name}" for name, kind in models.ARCH_MODEL_REGISTRY.items() if ours(kind))
    tables = {
        "task": (tasks.TASK_REGISTRY, tasks.TASK_DATACLASS_REGISTRY),
        "model": (models.MODEL_REGISTRY, models.MODEL_DATACLASS_REGISTRY),
        **{k: (v["registry"], v["dataclass_registry"]) for k, v in registry.REGISTRIES.items()},
    }
    for group, (classes, configs) in tables.items():
        for name in (name for name, kind in classes.items() if ours(kind)):
            yield from (f"{group} {name} {key.name}" for key in dataclasses.fields(configs[name]))


def ours(kind):
    return kind.__module__.startswith("fairseq_wlm")


def recipes():
    folder = ROOT / "hydra_configs"
    yield from (f"recipe {file.parent.name}={file.stem}" for file in folder.glob("[mwe]*/*.yaml"))
    with initialize_config_dir(str(folder)):
        for file in folder.glob("*.yaml"):
            for group, keys in OmegaConf.to_container(compose(file.stem)).items():
                yield from (f"recipe {file.stem} {group}.{key}" for key in keys)


def snapshot():
    return sorted({*names(), *flags(), *registered(), *recipes()})


if __name__ == "__main__":
    print(*snapshot(), sep="\n")
