"""Sample sensors."""

import yaml

SENSORS = ".github/rulekeeper/sensors"
NO_PRINT = {
    "files": "*.py",
    "forbid": r"\bprint\((.*)\)",
    "replacement": r"log.info(\1)",
    "message": "Use the logger.",
}
STAGE = ".claude/aidlc-common/stages/inception/user-stories.md"
RECORD = "aidlc/spaces/default/intents/260304-checkout"


def manifest(name="no-print", declared=NO_PRINT, **changes):
    values = {key: value for key, value in (declared | changes).items() if value is not None}
    return {f"{SENSORS}/{name}.yml": yaml.safe_dump(values)}


def aidlc_manifest(name, matches="**/{aidlc-docs,intents}/**", **changes):
    values = {
        "id": name,
        "kind": "deterministic",
        "command": f"bun .claude/tools/aidlc-sensor-{name}.ts",
        "default_severity": "advisory",
        "description": "Checks the shape: headings first",
        "matches": f'"{matches}"',
    } | changes
    front = "".join(f"{key}: {value}\n" for key, value in values.items())
    return {f".claude/sensors/aidlc-{name}.md": f"---\n{front}---\n\n# {name}\n"}


def stage(*sensors):
    imports = "".join(f"  - {name}\n" for name in sensors)
    front = f"slug: user-stories\nphase: inception\nproduces:\n  - stories\nsensors:\n{imports}"
    return {STAGE: f"---\n{front}---\n\n# User stories\n"}


def numbered(count, text="step_{} = True"):
    return "".join(f"{text.format(number)}\n" for number in range(1, count + 1))
